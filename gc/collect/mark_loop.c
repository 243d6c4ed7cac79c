/* The marker's inner loops: from words to candidates, and from candidates to marks. */
#include "../base/core.h"
#include "../memory/chunk.h"
#include "../smp/marks.h"
#include "barrier.h"
#include "trace.h"

#ifndef LULL_CPU_PREFETCH_DEPTH
#define LULL_CPU_PREFETCH_DEPTH 1
#endif

enum {
    QUEUE_LENGTH = LULL_CPU_PREFETCH_DEPTH,
    /* Candidates this close together are taken to be a walk through memory, and do not queue. */
    NEAR_BYTES = 16 * 1024,
    STRIDE_BYTES = 512,        /* how far to fetch ahead among those, either way */
    CACHED_BYTES = 256 * 1024, /* nor does any, in a heap that uses no more than this */
    SHORT_GRANULES = 8,
    QUICK_WORK = 3,
    GRANULE_WORDS = GRANULE_BYTES / sizeof(word)
};

/* What the loop uses most, copied out of the marker so that it can stay in registers: for all the
 * compiler knows, any push could overwrite the original. */
struct pusher {
    word *top;
    word lowest;
    word span;
};

static inline struct pusher pusher_of(const struct marker *marker)
{
    return (struct pusher){marker->top, marker->lowest, marker->span};
}

static inline void push_one(struct pusher *pusher, word value)
{
    if (value - pusher->lowest < pusher->span)
        *pusher->top++ = value;
}

READS_ANYTHING static inline void push_words(struct pusher *pusher, const any_word *at,
                                             const any_word *end)
{
    for (; FAVOUR_SPEED && end - at >= 8; at += 8) {
        if (eight_lie_below(at, pusher->lowest))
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
        if ((first | second) >= pusher->lowest) {
            push_one(pusher, second); /* the first comes off first, and was often made first */
            push_one(pusher, first);
        }
        at += GRANULE_WORDS;
    } while (--granules);
}

READS_ANYTHING bool lull_marker_scan(struct marker *marker, word *at, word end)
{
    word from = round_up(*at, sizeof(word));
    size_t left = from < end ? (end - from) / sizeof(word) : 0;
    size_t words = min_of(min_of(left, marker->plain_piece), (size_t)(marker->limit - marker->top));

    struct pusher pusher = pusher_of(marker);
    push_words(&pusher, (const any_word *)from, (const any_word *)from + words);
    marker->top = pusher.top;
    marker->work += words / 2;
    *at = from + words * sizeof(word);
    return words == left;
}

READS_ANYTHING void lull_marker_visit_short(struct marker *marker, size_t budget)
{
    struct visit *visit = &marker->visit;
    const struct bank *bank = visit->bank;
    const word plain = row_plain(row_of(bank, visit->row));
    struct pusher pusher = pusher_of(marker);
    word waiting = visit->waiting;
    size_t work = 0;

    for (; waiting & -waiting & plain && marker->work + work < budget; waiting &= waiting - 1) {
        granule start = visit->row + lowest_bit(waiting);
        size_t granules = chunk_end(bank, start) - start;
        if (granules * GRANULE_WORDS > marker->plain_piece ||
            pusher.top + granules * GRANULE_WORDS > marker->limit)
            break;
        push_granules(&pusher, address_of(start), granules);
        work += QUICK_WORK + granules;
    }
    visit->waiting = waiting;
    marker->top = pusher.top;
    marker->work += work;
    if (!visit->repeat) {
        marker->visited += work;
        marker->plain_work += work;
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

__attribute__((noinline)) void lull_marker_keep_plain(struct marker *marker, struct bank *bank,
                                                      granule start)
{
    word saved = mask_here();
    lull_chunk_keep_plain(bank, start);
    unmask_here(saved);
    marker->work += STEP_WORK;
}

/* Scans a newly marked object now if it is short and the stack has room, and otherwise later. */
READS_ANYTHING static inline void scan_object(struct marker *marker, granule start, bool typed)
{
    granule end = chunk_end(marker->bank, start);
    size_t words = (end - start) * GRANULE_WORDS;
    struct progress progress;
    progress.offset = progress.field = progress.item = 0;

    marker->work += OBJECT_WORK + CANDIDATE_WORK;
    bool fits = words <= (typed ? marker->piece : marker->plain_piece) &&
                words <= (size_t)(marker->limit - marker->top);
    if (fits && !typed) {
        struct pusher pusher = pusher_of(marker);
        push_words(&pusher, address_of(start), address_of(end));
        marker->top = pusher.top;
        marker->work += words / 2;
        marker->plain_work += words;
    } else if (!fits || !marker->trace(marker, start, end, &progress, words)) {
        postpone(marker, start);
    }
}

/* Pushes what a short typed object holds and returns the work, if its type's map can tell. */
static inline size_t push_typed(struct pusher *pusher, granule start, size_t granules)
{
    const struct type_slot *slot = mapped_slot(&lull_core->types, start, granules);
    if (UNLIKELY(!slot))
        return 0;
    const any_word *words = address_of(start);
    size_t work = OBJECT_WORK + QUICK_WORK;
    for (uint32_t map = slot->shape >> MAP_SHIFT; map; map &= map - 1, work++)
        push_one(pusher, ACQUIRE(words[lowest_bit(map)]));
    return work;
}

/* Marks and scans what any candidate points into. */
READS_ANYTHING __attribute__((noinline)) static void mark_candidate(struct marker *marker,
                                                                    granule start)
{
    struct bank *bank = marker->bank;
    marker->work += CANDIDATE_WORK;
    if (UNLIKELY(!bank_has(bank, start) || !chunk_is_object(bank, start))) {
        marker->work += 2 * CANDIDATE_WORK;
        if (!(bank = lull_bank_of(start)) || !(start = object_around(bank, start)))
            return;
        marker->bank = bank;
    }

    struct row *row = row_of(bank, start);
    word bit = bit_of(start);
    word black = ACQUIRE(row->black);
    if ((black | ACQUIRE(row->grey)) & bit)
        return;
    blacken(marker, row, bit);
    marker->found += OBJECT_WORK;
    if (UNLIKELY(marker->on_marked))
        marker->on_marked(marker, start);
    if (!(ACQUIRE(row->scan) & bit))
        return;
    bool typed = ACQUIRE(row->exact) & bit;
    if (!typed && !(black & row_plain(row)))
        lull_marker_keep_plain(marker, bank, start);
    scan_object(marker, start, typed);
}

/* The length of the chunk at a place in a row, if it is short; otherwise 0. */
static inline size_t short_length(const struct row *row, word starts, unsigned place)
{
    word later = starts >> place >> 1;
    if (UNLIKELY(!later)) /* then there is a next row */
        later = row_starts(row + 1) << (ROW_GRANULES - 1 - place);
    later &= ((word)1 << SHORT_GRANULES) - 1;
    return LIKELY(later) ? lowest_bit(later) + 1 : 0;
}

/* The same for the commonest candidates: the start of an object that is marked, or is data, or is
 * short. Returns the work, or 0 for any other. It calls nothing, so that it keeps its registers. */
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
    const word plain = row_plain(row);
    if (LIKELY(plain >> place & 1)) {
        const size_t granules = short_length(row, row_starts(row), place);
        /* The first in a row has to make that row known. */
        if (UNLIKELY(!granules || !(ACQUIRE(row->black) & plain)))
            return 0;
        add_mark(marker, fresh, row, (word)1 << place);
        marker->found += OBJECT_WORK;
        marker->plain_work += granules * GRANULE_WORDS;
        push_granules(pusher, address_of(start), granules);
        return OBJECT_WORK + granules;
    }
    if (ACQUIRE(row->scan) >> place & 1) {
        if (RACED(!(ACQUIRE(row->exact) >> place & 1)))
            return 0; /* plain, and born since the test above */
        const size_t granules = short_length(row, row_starts(row), place);
        work = granules ? push_typed(pusher, start, granules) : 0;
    } else if (ACQUIRE(row->exact) >> place & 1) {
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
    word quick_low; /* where the short cut applies: nowhere, if someone hears of each mark */
    word quick_span;
    word candidates[QUEUE_LENGTH];
};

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
READS_ANYTHING __attribute__((noinline)) static word
mark_while_quick(struct marker *marker, struct fetch_queue *queue, word candidate, size_t budget)
{
    struct pusher pusher = pusher_of(marker);
    intptr_t left = (intptr_t)(budget - marker->work);
    size_t work = 1;
    struct fresh_marks fresh;
    fresh.row = NULL;
    fresh.bits = 0;
    while (work && left > 0 && next_candidate(marker, &pusher, queue, &candidate)) {
        work = candidate - queue->quick_low < queue->quick_span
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
    queue.near = lull_core->capacity - lull_core->pacing.headroom <= CACHED_BYTES / GRANULE_BYTES
                     ? UINTPTR_MAX
                     : 2 * NEAR_BYTES;
    budget = min_of(budget, INTPTR_MAX);
    for (word candidate = marker->top[-1];; mark_candidate(marker, granule_of(candidate))) {
        queue.quick_low = (word)address_of(marker->bank->low);
        queue.quick_span =
            marker->on_marked ? 0 : (word)address_of(marker->bank->end) - queue.quick_low;
        if (!(candidate = mark_while_quick(marker, &queue, candidate, budget)))
            break;
    }
    if (QUEUE_LENGTH > 1)
        put_queue_back(marker, &queue);
}
