/* Finding the references into regions: in an object, in a card, or in the roots. Weak ones count.
 * All of it needs the lock. */
#ifndef LULL_PLAN_GENERATIONAL_SCAN_H
#define LULL_PLAN_GENERATIONAL_SCAN_H

#include "../../trace/layout.h"
#include "../incremental/cycle.h"
#include "cards.h"

/* In the marker's units, of about a dozen instructions. */
enum {
    CARD_WORK = 24,
    HOLDER_WORK = 5,
    SLOT_WORK = 1,
    REFERENCE_WORK = 5,
    COPY_WORK = 14,
    REGION_WORK = 64,
    REGION_ROW_WORK = 2,
    REGION_FREE_BLOCK_WORK = 10
};

/* Put it first in a struct of your own. */
struct scan {
    struct lull_tracer tracer;
    struct regions *all;
    enum standing least; /* of the regions whose references `visit` gets */

    /* `slot` is NULL if a callback reported the value. */
    void (*visit)(struct scan *scan, any_word *slot, word value, struct region *target);

    bool ambiguous; /* the slot may not be changed, and may hold something other than a pointer */
    size_t work;
};

/* The tracer's `found`. */
void lull_scan_found(struct lull_tracer *tracer, any_word *slot, word value);

static inline void scan_init(struct scan *scan, struct regions *all, enum standing least,
                             void (*visit)(struct scan *, any_word *, word, struct region *))
{
    tracer_init(&scan->tracer, NULL, 0);
    scan->tracer.found = lull_scan_found;
    scan->all = all;
    scan->least = least;
    scan->visit = visit;
    scan->ambiguous = false;
    scan->work = 0;
}

/* Whether the sweep under way will take an object. Its fields may dangle. */
static inline bool awaits_sweep(const struct bank *bank, granule start)
{
    return start >= ACQUIRE(bank->swept) && lull_cycle.phase == LULL_SWEEPING &&
           !(row_marks(row_of(bank, start)) & bit_of(start));
}

/* The aligned words from `start` to `end`. */
void lull_scan_words(struct scan *scan, word start, word end, bool ambiguous);

/* The slots of a typed object, and those in a card. Both leave alone an object whose fields lead
 * outward: those are roots. */
void lull_scan_object(struct scan *scan, const struct bank *bank, granule start);
void lull_scan_card(struct scan *scan, const struct card *card);

/* In roots.c. The roots that cannot be updated, and so pin: contexts, conservative memory, and
 * whatever callbacks report or vectors hold. False if some cannot be scanned: a foreign heap, or a
 * bad stack, which `*why` reports. */
bool lull_scan_ambiguous_roots(struct scan *scan, lull_status *why);

/* The roots that can be updated: root slots, and the values of weak tables. */
void lull_scan_exact_roots(struct scan *scan);

#endif
