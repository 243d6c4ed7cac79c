#include "barrier.h"
#include "../base/core.h"
#include "../memory/chunk.h"

volatile bool lull_barrier_on;

/* The search runs unmasked: an object does not move while the caller holds its address. Only its
 * colour and the phase can change, so the masked step tests those, and that it is still there. */
__attribute__((noinline)) static void grey_object(word address, bool even_if_marked)
{
    void *volatile in_sight = (void *)address; /* a scan of this thread must find it meanwhile */
    struct bank *bank = lull_bank_of(granule_of(address));
    if (!bank || (!even_if_marked &&
                  row_marks(row_of(bank, granule_of(address))) & bit_of(granule_of(address))))
        return;
    granule start = lull_chunk_around(bank, granule_of(address));
    if (!start || (SEVERAL_CPUS && !bank_has(bank, start))) /* a stale word can be led astray */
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

/* Most values that are stored while marking are new, and so were born marked. */
void lull_shade(word address)
{
    const struct bank *first = lull_core->banks;
    granule at = granule_of(address);
    if (!FAVOUR_SPEED || !bank_has(first, at) || !(row_marks(row_of(first, at)) & bit_of(at)))
        grey_object(address, false);
}

void lull_scan_again(const void *object)
{
    if (lull_core->remember)
        (*lull_core->remember)(object);
    if (lull_marking)
        grey_object((word)object, true);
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
