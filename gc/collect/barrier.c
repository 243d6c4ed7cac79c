#include "barrier.h"
#include "../base/core.h"
#include "../memory/chunk.h"

volatile bool lull_barrier_on;

/* The search runs unmasked: an object does not move while the caller holds its address. Only its
 * colour and the phase can change, so the masked step tests those, and that it is still there. */
static inline void grey_object(struct bank *bank, word address, bool even_if_marked)
{
    void *volatile in_sight = (void *)address; /* a scan of this thread must find it meanwhile */
    granule start = chunk_around(bank, granule_of(address));
    if (!start || RACED(!bank_has(bank, start))) /* a stale word can be led astray */
        return;
    const struct row *row = row_of(bank, start);

    word saved = mask();
    tile_lock(start);
    if (lull_marking && (even_if_marked ? row->scan : row_white(row)) & bit_of(start)) {
        make_grey(bank, start);
        if (!even_if_marked)
            lull_core->round.unclean = true;
    }
    tile_unlock(start);
    unmask(saved);
    (void)in_sight;
}

__attribute__((noinline)) static void grey_if_white(word address, struct bank *bank)
{
    grey_object(bank, address, false);
}

/* Most values that are stored while marking were born marked, and for those this makes no call. */
void lull_shade(word address)
{
    granule at = granule_of(address);
    struct bank *bank = FAVOUR_SPEED ? bank_among(lull_core->banks, at) : lull_bank_of(at);
    if (bank && !(row_marks(row_of(bank, at)) & bit_of(at)))
        grey_if_white(address, bank);
}

void lull_scan_again(const void *object)
{
    if (lull_core->remember)
        (*lull_core->remember)(object);
    struct bank *bank = lull_marking ? lull_bank_of(granule_of((word)object)) : NULL;
    if (bank)
        grey_object(bank, (word)object, true);
}

void lull_barrier(const volatile void *slot, const volatile void *value)
{
    const volatile void *volatile in_sight = value; /* until the slot is remembered */
    if (lull_core->remember)
        (*lull_core->remember)(slot);
    if (lull_core->regions)
        lull_core->regions->stored(slot, (word)in_sight);
    const struct deathwatch *deathwatch = lull_core->deathwatch;
    if (UNLIKELY(deathwatch))
        deathwatch->stored(slot, (word)in_sight);
    if (in_sight && lull_marking)
        lull_shade((word)in_sight);
}
