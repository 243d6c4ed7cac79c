/* The marker's inner loops: from words to candidates, and from candidates to marks. */
#include "barrier.h"
#include "mark_bits.h"
#include "object.h"
#include "typed.h"

#ifndef LULL_CPU_PREFETCH_DEPTH
#define LULL_CPU_PREFETCH_DEPTH 1
#endif

enum {
    QUEUE_LENGTH = LULL_CPU_PREFETCH_DEPTH,
    /* Candidates this close together are taken to be a walk through memory, and do not queue. */
    NEAR_BYTES = 16 * 1024,
    STRIDE_BYTES = 512, /* how far to fetch ahead among those, either way */
    SHORT_GRANULES = 8,
    QUICK_WORK = 3,
    GRANULE_WORDS = GRANULE_BYTES / sizeof(word)
};

/* What the loop uses most, copied out of the marker so that it can stay in registers: for all the
 * compiler knows, any push could overwrite the original. */
struct pusher {
    word *top;
    struct bounds bounds;
};

static inline struct pusher pusher_of(const struct marker *marker)
{
    return (struct pusher){marker->top, {lull_pool.bounds.lowest, lull_pool.bounds.span}};
}

static inline void push_one(struct pusher *pusher, word value)
{
    if (is_candidate(&pusher->bounds, value))
        *pusher->top++ = value;
}

READS_ANYTHING static inline void push_words(struct pusher *pusher, const any_word *at,
                                             const any_word *end)
{
    for (; FAVOUR_SPEED && end - at >= 8; at += 8) {
        if (eight_lie_below(at, pusher->bounds.lowest))
            continue;
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            push_one(pusher, read_conservatively(at + i));
    }
    for (; at != end; at++)
        push_one(pusher, read_conservatively(at));
}

/* The same for the few granules that most objects have. */
READS_ANYTHING static inline void push_granules(struct pusher *pusher, const any_word *at,
                                                size_t granules)
{
    do {
        word first = read_conservatively(at);
        word second = read_conservatively(at + 1);
        if ((first | second) >= pusher->bounds.lowest) {
            push_one(pusher, second); /* the first comes off first, and was often made first */
            push_one(pusher, first);
        }
        at += GRANULE_WORDS;
    } while (--granules);
}

READS_ANYTHING static inline void scan_words(struct marker *marker, word from, size_t words)
{
    struct pusher pusher = pusher_of(marker);
    push_words(&pusher, (const any_word *)from, (const any_word *)from + words);
    marker->top = pusher.top;
    marker->work += words / 2;
}

READS_ANYTHING bool lull_marker_scan(struct marker *marker, word *at, word end)
{
    word from = round_up(*at, sizeof(word));
    size_t left = from < end ? (end - from) / sizeof(word) : 0;
    size_t words =
        min_of(min_of(left, marker->conservative_piece), (size_t)(marker->limit - marker->top));

    scan_words(marker, from, words);
    *at = from + words * sizeof(word);
    return words == left;
}

/* Pushes what a short typed object holds and returns the work, if its type's map can tell. */
static inline size_t push_typed(struct pusher *pusher, granule start, size_t granules)
{
    const struct type_slot *slot = mapped_slot(&lull_types, start, granules);
    if (UNLIKELY(!slot))
        return 0;
    const any_word *words = address_of(start);
    size_t work = OBJECT_WORK + QUICK_WORK;
    for (uint32_t map = slot->shape >> MAP_SHIFT; map; map &= map - 1, work++)
        push_one(pusher, ACQUIRE(words[lowest_bit(map)]));
    return work;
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
    if (!visit->repeat) {
        marker->visited += work;
        marker->conservative_work += work;
    }
}

static void postpone(struct marker *marker, granule start)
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

/* Scans a newly marked object now if it is short and the stack has room, and otherwise later. */
READS_ANYTHING static inline void scan_object(struct marker *marker, granule start, bool typed)
{
    granule end = block_end(marker->bank, start);
    size_t words = (end - start) * GRANULE_WORDS;
    marker->work += OBJECT_WORK + CANDIDATE_WORK;
    bool fits = words <= (typed ? marker->piece : marker->conservative_piece) &&
                words <= (size_t)(marker->limit - marker->top);
    if (fits && !typed) {
        word at = (word)address_of(start);
        if (FAVOUR_SPEED)
            scan_words(marker, at, words);
        else
            lull_marker_scan(marker, &at, (word)address_of(end));
        marker->conservative_work += words;
    } else if (!fits || RACED(!lull_types.trace) ||
               !lull_types.trace(marker, start, end, NULL, words)) {
        postpone(marker, start);
    }
}

/* For TRAIT_BIASED_POINTERS. Pushing the next object would go on to the one after it. */
static inline void keep_object_at(struct marker *marker, granule start)
{
    struct bank *bank = lull_bank_of(start);
    if (bank && block_is_white(bank, start)) {
        marker->bank = bank;
        postpone(marker, start);
    }
}

/* Marks and scans what any candidate points into. */
READS_ANYTHING NOINLINE static void mark_candidate(struct marker *marker, granule start)
{
    if (UNLIKELY(any_has_trait(TRAIT_BIASED_POINTERS)))
        keep_object_at(marker, start + 1);
    struct bank *bank = marker->bank;
    marker->work += CANDIDATE_WORK;
    if (UNLIKELY(!bank_has(bank, start) || !block_is_object(bank, start))) {
        marker->work += 2 * CANDIDATE_WORK;
        struct object object;
        lull_object_find(address_of(start), &object);
        if (!object.start) {
            lull_blacklist((word)address_of(start));
            marker->work += CANDIDATE_WORK;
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
    if (UNLIKELY(is_hooked(HOOK_OBJECTS_MARKED)))
        report_marked(marker, row_start(start), bit);
    if (!(ACQUIRE(row->kind_scan) & bit))
        return;
    bool typed = ACQUIRE(row->kind_exact) & bit;
    word unbarriered = unbarriered_in(bank, row);
    if (unbarriered & bit && !(black & unbarriered))
        lull_marker_rescan_row(marker, bank, start);
    scan_object(marker, start, typed);
}

/* The length of the block at a place in a row, if it is short; otherwise 0. */
static inline size_t short_length(const struct row *row, word starts, unsigned place)
{
    word later = starts >> place >> 1;
    if (UNLIKELY(!later)) /* then there is a next row */
        later = row_starts(row + 1) << (ROW_GRANULES - 1 - place);
    later &= ((word)1 << SHORT_GRANULES) - 1;
    return LIKELY(later) ? lowest_bit(later) + 1 : 0;
}

/* The same for the commonest candidates: the start of an object that is marked, or is pointer-free,
 * or is short. Returns the work, or 0 for any other. It calls nothing, so that it keeps its
 * registers. */
READS_ANYTHING static inline size_t mark_quickly(struct marker *marker, struct pusher *pusher,
                                                 struct fresh_marks *fresh, word candidate)
{
    const granule start = granule_of(candidate);
    struct row *row = row_of(marker->bank, start);
    const unsigned place = start % ROW_GRANULES;
    if ((row_marks(row) | fresh_marks_in(fresh, row)) >> place & 1)
        return QUICK_WORK;
    if (UNLIKELY(pusher->top + SHORT_GRANULES * GRANULE_WORDS > marker->limit))
        return 0;

    size_t work = 0;
    const word conservative = row_conservative(row);
    if (LIKELY(conservative >> place & 1)) {
        const size_t granules = short_length(row, row_starts(row), place);
        /* The row's first marked conservative object must add it to the rows to rescan. */
        if (UNLIKELY(!granules || !(ACQUIRE(row->black) & conservative)))
            return 0;
        add_mark(marker, fresh, row, (word)1 << place);
        marker->found += OBJECT_WORK;
        marker->conservative_work += granules * GRANULE_WORDS;
        push_granules(pusher, address_of(start), granules);
        return OBJECT_WORK + granules;
    }
    if (ACQUIRE(row->kind_scan) >> place & 1) {
        if (!(ACQUIRE(row->kind_exact) >> place & 1))
            return 0; /* conservative, and born since the test above */
        if (UNLIKELY(!ACQUIRE(marker->bank->barriered)) &&
            !(ACQUIRE(row->black) & ACQUIRE(row->kind_scan)))
            return 0;
        const size_t granules = short_length(row, row_starts(row), place);
        work = granules ? push_typed(pusher, start, granules) : 0;
    } else if (ACQUIRE(row->kind_exact) >> place & 1) {
        work = CANDIDATE_WORK;
    }
    if (work) {
        add_mark(marker, fresh, row, (word)1 << place);
        marker->found += OBJECT_WORK;
    }
    return work;
}

/* Candidates that are far from the last wait here while their memory is fetched. Each keeps its
 * place on the stack meanwhile, so that it can go back there when time is up. */
struct fetch_queue {
    size_t in;
    size_t out;
    word near;      /* the span around the last candidate that need not wait */
    word quick_low; /* the addresses that mark_quickly may take */
    word quick_span;
    word wary_span; /* in its place, if those before an object may not */
    word candidates[QUEUE_LENGTH];
};

static inline void aim_quick_path(struct fetch_queue *queue, const struct bank *bank, word near)
{
    struct extent side = touched_side(
        bank, granule_of(near) < ACQUIRE(bank->untouched.end) ? LARGE_SIDE : SMALL_SIDE);
    queue->quick_low = (word)address_of(side.start);
    queue->quick_span = length_of(side) * GRANULE_BYTES;
    if (UNLIKELY(is_hooked(HOOK_OBJECTS_MARKED)))
        queue->quick_span = 0;
    queue->wary_span = queue->quick_span;
    if (UNLIKELY(any_has_trait(TRAIT_BIASED_POINTERS)))
        queue->quick_span = 0;
}

static inline bool suits_quick_path(const struct marker *marker, const struct fetch_queue *queue,
                                    word candidate)
{
    return LIKELY(candidate - queue->quick_low < queue->quick_span) ||
           (candidate - queue->quick_low < queue->wary_span &&
            !block_is_object(marker->bank, granule_of(candidate) + 1));
}

static inline void enqueue(struct marker *marker, struct fetch_queue *queue, word candidate)
{
    __builtin_prefetch((const void *)candidate);
    __builtin_prefetch((const void *)(candidate + 3 * GRANULE_BYTES - 1)); /* a second line */
    fetch_row(marker, row_of(marker->bank, granule_of(candidate)));
    queue->candidates[queue->in++ % QUEUE_LENGTH] = candidate;
    marker->limit--;
}

static inline word dequeue(struct marker *marker, struct fetch_queue *queue)
{
    marker->limit++;
    return queue->candidates[queue->out++ % QUEUE_LENGTH];
}

/* Replaces `*last` by the next candidate to mark; false if there is none. */
static inline bool next_candidate(struct marker *marker, struct pusher *pusher,
                                  struct fetch_queue *queue, word *last)
{
    while (LIKELY(pusher->top != marker->bottom)) {
        word candidate = *--pusher->top;
        if (QUEUE_LENGTH == 1 || LIKELY(candidate - *last + NEAR_BYTES <= queue->near)) {
            if (QUEUE_LENGTH > 1) {
                __builtin_prefetch((const void *)(candidate - STRIDE_BYTES));
                __builtin_prefetch((const void *)(candidate + STRIDE_BYTES));
            }
            *last = candidate;
            return true;
        }
        enqueue(marker, queue, candidate);
        if (queue->in - queue->out == QUEUE_LENGTH)
            break;
    }
    if (QUEUE_LENGTH == 1 || queue->in == queue->out)
        return false;
    *last = dequeue(marker, queue);
    return true;
}

/* Marks until a candidate needs the general path, and returns that; or 0 at the end of the stack or
 * of the budget. */
READS_ANYTHING NOINLINE static word
mark_while_quick(struct marker *marker, struct fetch_queue *queue, word candidate, size_t budget)
{
    struct pusher pusher = pusher_of(marker);
    intptr_t left = (intptr_t)(budget - marker->work);
    size_t work = 1;
    struct fresh_marks fresh;
    fresh.row = NULL;
    fresh.bits = 0;
    while (work && left > 0 && next_candidate(marker, &pusher, queue, &candidate)) {
        work = suits_quick_path(marker, queue, candidate)
                   ? mark_quickly(marker, &pusher, &fresh, candidate)
                   : 0;
        left -= (intptr_t)work;
    }
    write_marks(marker, &fresh);
    marker->top = pusher.top;
    marker->work = budget - (size_t)left;
    return work ? 0 : candidate;
}

/* Below the last candidate, so that the next slice goes on where memory has been fetched ahead. */
static void put_queue_back(struct marker *marker, struct fetch_queue *queue)
{
    word last = marker->top != marker->bottom ? *--marker->top : 0;
    while (queue->out != queue->in)
        *marker->top++ = dequeue(marker, queue);
    if (last)
        *marker->top++ = last;
}

void lull_marker_pop(struct marker *marker, size_t budget)
{
    if (!FAVOUR_SPEED) {
        while (marker->top != marker->bottom && marker->work < budget)
            mark_candidate(marker, granule_of(*--marker->top));
        return;
    }

    struct fetch_queue queue;
    queue.in = queue.out = 0;
    queue.near = lull_marker.heap_is_cached ? UINTPTR_MAX : 2 * NEAR_BYTES;
    budget = min_of(budget, INTPTR_MAX);
    for (word candidate = marker->top[-1];; mark_candidate(marker, granule_of(candidate))) {
        aim_quick_path(&queue, marker->bank, candidate);
        if (!(candidate = mark_while_quick(marker, &queue, candidate, budget)))
            break;
    }
    if (QUEUE_LENGTH > 1)
        put_queue_back(marker, &queue);
}
