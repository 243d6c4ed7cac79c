/* The marker's general path: from words to candidates, and from any candidate to a mark. */
#include "barrier.h"
#include "mark_bits.h"
#include "mark_quickly.h"
#include "object.h"
#include "pusher.h"

READS_ANYTHING static inline void scan_words(struct marker *marker, word from, size_t words)
{
    const any_word *at = (const any_word *)from;
    const any_word *end = at + words;
    struct pusher pusher = pusher_of(marker);
    marker->work += words / 2;
    for (; FAVOUR_SPEED && end - at >= 8; at += 8) {
        if (eight_lie_below(at, pusher.bounds.lowest))
            continue;
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            push_one(&pusher, read_conservatively(at + i));
    }
    for (; at != end; at++)
        push_one(&pusher, read_conservatively(at));
    marker->top = pusher.top;
}

/* Most of a program's static data is zero, and needs no room on the mark stack. Returns how many of
 * the words it has passed. */
READS_ANYTHING static inline size_t skip_small_words(word from, size_t words)
{
    const word lowest = lull_pool.bounds.lowest;
    const any_word *at = (const any_word *)from;
    const any_word *end = at + round_down(words, 8);
    while (at != end && eight_lie_below(at, lowest))
        at += 8;
    return (size_t)(at - (const any_word *)from);
}

READS_ANYTHING bool lull_marker_scan(struct marker *marker, word *at, word end)
{
    word from = round_up(*at, sizeof(word));
    size_t left = from < end ? (end - from) / sizeof(word) : 0;
    if (FAVOUR_SPEED && left > marker->conservative_piece) {
        size_t skipped = skip_small_words(from, min_of(left, 4 * marker->conservative_piece));
        marker->work += skipped / 8;
        from += skipped * sizeof(word);
        left -= skipped;
        if (skipped > marker->conservative_piece) { /* that was a piece's work */
            *at = from;
            return !left;
        }
    }
    size_t words =
        min_of(min_of(left, marker->conservative_piece), (size_t)(marker->limit - marker->top));

    *at = from + words * sizeof(word);
    scan_words(marker, from, words);
    return words == left;
}

READS_ANYTHING void lull_marker_visit_short(struct marker *marker, size_t budget)
{
    struct visit *visit = &marker->visit;
    const struct bank *bank = visit->bank;
    const struct row *row = row_of(bank, visit->row);
    const word scanned = visit->repeat && ACQUIRE(lull_types.last) ? ACQUIRE(row->kind_scan) : 0;
    const word conservative = row_conservative(row);
    struct pusher pusher = pusher_of(marker);
    word waiting = visit->waiting;
    size_t work = 0;

    for (; waiting & -waiting & (conservative | scanned) && marker->work + work < budget;
         waiting &= waiting - 1) {
        granule start = visit->row + lowest_bit(waiting);
        size_t granules = block_end(bank, start) - start;
        if (granules * GRANULE_WORDS > marker->conservative_piece ||
            pusher.top + granules * GRANULE_WORDS > marker->limit)
            break;
        size_t more = QUICK_WORK + granules;
        if (LIKELY(waiting & -waiting & conservative))
            push_granules(&pusher, address_of(start), granules);
        else if (!(more = push_typed(&pusher, start, granules)))
            break;
        work += more;
    }
    visit->waiting = waiting;
    marker->top = pusher.top;
    marker->work += work;
    marker->visited += visit->repeat ? 0 : work;
    marker->conservative_work += work;
}

void lull_marker_postpone(struct marker *marker, granule start)
{
    if (!join_grey_row(marker, start)) {
        word saved = mask();
        tile_lock(start);
        make_grey(marker->bank, start);
        tile_unlock(start);
        unmask(saved);
    }
    marker->work += STEP_WORK;
}

NOINLINE void lull_marker_rescan_row(struct marker *marker, struct bank *bank, granule start)
{
    word saved = mask_local();
    lull_bank_rescan_row(bank, start);
    unmask_local(saved);
    marker->work += STEP_WORK;
}

/* Scans a newly marked object if it is short and the stack has room, or returns false. */
READS_ANYTHING static inline bool scan_at_once(struct marker *marker, granule start, bool typed)
{
    granule end = block_end(marker->bank, start);
    size_t words = (end - start) * GRANULE_WORDS;
    marker->work += OBJECT_WORK + CANDIDATE_WORK;
    if (words > (typed ? marker->piece : marker->conservative_piece) ||
        words > (size_t)(marker->limit - marker->top))
        return false;
    if (typed)
        return !RACED(!lull_types.trace) && lull_types.trace(marker, start, end, NULL, words);

    marker->conservative_work += words;
    word at = (word)address_of(start);
    if (FAVOUR_SPEED)
        scan_words(marker, at, words);
    else
        lull_marker_scan(marker, &at, (word)address_of(end));
    return true;
}

/* Marks what a granule lies in. If the candidate lay `just_before` it, only an object that starts
 * there will do, and its scan is left for later: a slice has time to overshoot by only one. */
READS_ANYTHING NOINLINE_FOR_SPEED static void mark_granule(struct marker *marker, granule start,
                                                           bool just_before)
{
    struct bank *bank = marker->bank;
    marker->work += CANDIDATE_WORK;
    if (!FAVOUR_SPEED || UNLIKELY(!bank_has(bank, start) || !block_is_object(bank, start))) {
        marker->work += 2 * CANDIDATE_WORK;
        struct object object;
        if (lull_object_find(address_of(start), &object) != LULL_OK && just_before)
            return;
        if (!object.start) {
            marker->work += CANDIDATE_WORK;
            lull_blacklist((word)address_of(start));
            return;
        }
        start = object.start;
        bank = marker->bank = object.bank;
    }

    struct row *row = row_of(bank, start);
    word bit = bit_of(start);
    word black = ACQUIRE(row->black);
    if ((black | ACQUIRE(row->grey)) & bit)
        return;
    blacken(marker, row, bit);
    marker->found += OBJECT_WORK;
    word scan = ACQUIRE(row->kind_scan);
    word exact = ACQUIRE(row->kind_exact); /* as in unbarriered_in */
    word unbarriered = scan & ~(exact & ACQUIRE(bank->barriered));
    if (unbarriered & bit && !(black & unbarriered))
        lull_marker_rescan_row(marker, bank, start);
    if (!FAVOUR_SPEED || UNLIKELY(is_hooked(HOOK_OBJECTS_MARKED)))
        report_marked(marker, row_start(start), bit);
    if (scan & bit && (just_before || !scan_at_once(marker, start, exact & bit)))
        lull_marker_postpone(marker, start);
}

static inline void mark_candidate(struct marker *marker, word candidate)
{
    size_t ahead = any_has_trait(TRAIT_BIASED_POINTERS);
    do
        mark_granule(marker, granule_of(candidate) + ahead, ahead);
    while (ahead--);
}

void lull_marker_pop(struct marker *marker, size_t budget)
{
    if (!FAVOUR_SPEED) {
        while (marker->top != marker->bottom && marker->work < budget)
            mark_candidate(marker, *--marker->top);
        return;
    }

    struct fetch_queue queue;
    struct fetch_queue *used = QUEUE_LENGTH > 1 ? &queue : NULL; /* so that it takes no stack */
    queue.in = queue.out = 0;
    budget = min_of(budget, INTPTR_MAX);
    word candidate = marker->top[-1];
    while ((candidate = lull_mark_quickly(marker, used, candidate, budget)))
        mark_candidate(marker, candidate);
}
