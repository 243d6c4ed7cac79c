#include "barrier.h"

volatile bool lull_barrier_on;

/* The search runs unmasked: an object does not move while the caller holds its address. Only its
 * colour and the phase can change, so the masked step tests those, and that it is still there. */
static inline void grey_object(struct bank *bank, word address, bool even_if_marked)
{
    void *volatile keep_alive = (void *)address;
    granule start = block_around(bank, granule_of(address));
    if (!start || RACED(!bank_has(bank, start))) /* a stale word can be led astray */
        return;
    if (SEVERAL_CPUS && !even_if_marked && row_marks(row_of(bank, start)) & bit_of(start))
        return; /* by an interior pointer; the mask would be contended for nothing */
    word saved = mask();
    const struct row *row = row_of(bank, start); /* only now, as the tables may have moved */
    tile_lock(start);
    if (lull_marking && (even_if_marked ? row->kind_scan : row_white(row)) & bit_of(start)) {
        make_grey(bank, start);
        if (!even_if_marked)
            note_new_work();
    }
    tile_unlock(start);
    unmask(saved);
    (void)keep_alive;
}

NOINLINE static void grey_if_white(word address, struct bank *bank)
{
    grey_object(bank, address, false);
}

/* Most values that are stored while marking were born marked, and for those this makes no call. */
void lull_shade(word address)
{
    granule at = granule_of(address);
    struct bank *bank = bank_of(at);
    if (bank && !(row_marks(row_of(bank, at)) & bit_of(at)))
        grey_if_white(address, bank);
}

void lull_scan_again(const void *object)
{
    report_store(object, NULL);
    struct bank *bank = lull_marking ? lull_bank_of(granule_of((word)object)) : NULL;
    if (bank)
        grey_object(bank, (word)object, true);
}

/* Apart, so that the barrier needs no frame without them. */
NOINLINE static void barrier_with_hooks(const volatile void *slot, const volatile void *value)
{
    struct store store;
    store.slot = slot;
    store.value = (void *)value;
    inline_call_hooks(HOOK_STORED, &store);
    if (lull_marking && store.value)
        lull_shade((word)store.value);
}

void lull_refuse_reentry(void)
{
    lull_port_panic("a signal's handler interrupted Lull, and used weak references, regions or the "
                    "permanent set");
}

void lull_barrier(const volatile void *slot, const volatile void *value)
{
    if (is_reentered() && is_hooked(HOOK_STORED))
        lull_refuse_reentry();
    else if (is_reentered())
        note_missed_barrier();
    else if (is_hooked(HOOK_STORED))
        barrier_with_hooks(slot, value);
    else if (value && lull_marking)
        lull_shade((word)value);
}
