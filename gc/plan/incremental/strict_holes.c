/* Strict mode must see in time that the holes which fit are running out, so it looks at the free
 * lists. Otherwise the pacer learns of holes only when a request passes them over. */
#include "accounts.h"
#include "strict.h"

enum {
    MOST_LOOKED_AT = LISTS_KNOW_LENGTHS ? 32 : 16
};

static size_t stranded_for; /* the length of request for which the pacer's figure was found */
static size_t paid_seen;

static inline size_t listed_length(const struct bank *bank, enum side side, granule start,
                                   size_t size_class)
{
    if (!LISTS_KNOW_LENGTHS || side == LARGE_SIDE)
        return block_end(bank, start) - start;
    return size_class < EXACT_CLASSES ? size_class : links_of(start)->length;
}

/* How much of the pool's `free` could serve requests of so many granules. It looks at a bounded
 * number of blocks, and clears `*is_all` if there are more. */
static size_t usable_for(size_t granules, bool *is_all)
{
    size_t usable = 0;
    size_t left = MOST_LOOKED_AT;
    *is_all = false;
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if (!left--)
            return usable;
        if (bank->use)
            continue;
        usable += length_of(bank->wild);
        for (enum side side = SMALL_SIDE; side <= LARGE_SIDE; side++) {
            const struct free_lists *lists = &bank->lists[side];
            for (unsigned each = class_in(lists, granules); (each = next_size_class(lists, each));
                 each++) {
                for (granule at = lists->first[each]; at; at = links_of(at)->next) {
                    size_t length = listed_length(bank, side, at, each);
                    usable += length < granules ? 0 : length;
                    if (!left--)
                        return usable;
                }
            }
        }
    }
    *is_all = true;
    return usable;
}

/* The request that brings a look on stands for all, so each length counts by the memory that it
 * takes. Where too many blocks fit to add them up, the last finding for its length still holds. */
void lull_look_for_holes(void)
{

    ASSERT_LOCKED();
    if (paid_seen != lull_counters()->paid_slices) { /* this call may have waited long enough */
        paid_seen = lull_counters()->paid_slices;
        return;
    }
    bool is_all;
    const size_t granules = lull_pool.last_asked;
    const size_t free = lull_pool.free;
    const size_t usable = min_of(usable_for(granules, &is_all), free);
    /* During a cycle a look only corrects the pace, and takes time from the mutators. */
    lull_pacer.look_below =
        free - max_of(usable / 2, lull_cycle.phase == LULL_RESTING ? 0 : free / 16);
    if (is_all)
        stranded_for = granules;
    const size_t before = granules < stranded_for ? 0 : lull_pacer.stranded;
    lull_pacer_strand(is_all ? free - usable : min_of(before, free - usable));
}

void lull_look_for_holes_soon(void)
{
    stranded_for = 0;
    pacer_look_again();
}
