/* The commonest candidates: the start of an object that is marked, or is pointer-free, or is short.
 *
 * Two kinds of run have a tighter loop of their own: a walk through conservative neighbours, and
 * the pointer-free objects of an array. */
#include "mark_quickly.h"
#include "mark_bits.h"
#include "pusher.h"

enum {
    /* Candidates this close together are taken to be a walk through memory, and do not queue. */
    NEAR_BYTES = 16 * 1024,
    STRIDE_BYTES = 512, /* how far to fetch ahead among those, either way */
    QUEUED_WORK = 8,    /* about, for each that waits there */
    SHORT_GRANULES = WORD_BITS == 64 ? 8 : 12
};

/* No function that is out of line sees this, so that it can stay in registers. */
struct quick_loop {
    struct marker *marker;
    struct pusher pusher;
    intptr_t left;       /* of the budget */
    word row_bias;       /* of the marker's bank */
    struct bounds plain; /* addresses in that bank which need no other test */
    struct fresh_marks fresh;
};

static inline void begin_quick_loop(struct quick_loop *loop, struct marker *marker, intptr_t left)
{
    loop->marker = marker;
    loop->pusher = pusher_of(marker);
    loop->left = left;
    loop->row_bias = marker->bank->row_bias;
}

static inline struct row *quick_row(const struct quick_loop *loop, granule at)
{
    return (struct row *)(loop->row_bias + at / ROW_GRANULES * sizeof(struct row));
}

static inline bool has_granule(word bits, granule at)
{
    return bits >> at % ROW_GRANULES & 1;
}

static inline bool has_more_to_pop(const struct quick_loop *loop)
{
    return LIKELY(loop->left > 0) && LIKELY(loop->pusher.top != loop->marker->bottom);
}

static inline bool is_near(word candidate, word last)
{
    return candidate - last + NEAR_BYTES <= 2 * NEAR_BYTES;
}

static inline void fetch_strides(word address)
{
    if (QUEUE_LENGTH > 1) {
        __builtin_prefetch((const void *)(address - STRIDE_BYTES));
        __builtin_prefetch((const void *)(address + STRIDE_BYTES));
    }
}

/* The starts that closely follow a place in a row. The lowest bit gives the length of the block
 * there, and there is none unless that is short. */
static inline word starts_in_reach(const struct row *row, word starts, word place)
{
    const word reach = (((word)1 << SHORT_GRANULES) - 1) << 1;
    const word later = starts >> place & reach;
    if (LIKELY(later) || place < ROW_GRANULES - SHORT_GRANULES)
        return later;
    return row_starts(row + 1) << (ROW_GRANULES - place) & reach;
}

/* For a row's first black unbarriered object: lull_marker_rescan_row, without its frame. */
static inline void rescan_later(struct quick_loop *loop, granule at)
{
    word saved = mask_local();
    lull_bank_rescan_row(loop->marker->bank, at);
    unmask_local(saved);
    loop->left -= QUICK_WORK;
}

/* Up to here, the stack has room for any short object. */
static inline const word *roomy_top(const struct marker *marker)
{
    return marker->limit - SHORT_GRANULES * GRANULE_WORDS;
}

/* Pops and marks for as long as the candidates lie in the row of `start`, which is on top, and are
 * not typed. True if the next one lies in another row.
 *
 * One reading of the row serves them all: no object's borders move while a marker runs, and one
 * that someone else marks meanwhile is only scanned twice. */
READS_ANYTHING static inline bool mark_in_row(struct quick_loop *loop, granule start,
                                              const word *roomy)
{
    struct row *row = quick_row(loop, start);
    const granule first = row_start(start);
    word taken_on = row_conservative(row); /* the white ones that this loop answers for */
    compiler_fence();                      /* as in row_white */
    taken_on &= ~row_marks(row);
    const word starts = row_starts(row);
    word waiting = taken_on;
    word place = start - first;
    loop->left -= QUICK_WORK;

    do {
        if (LIKELY(waiting >> place & 1)) {
            const word later = starts_in_reach(row, starts, place);
            if (UNLIKELY(!later) || UNLIKELY(loop->pusher.top > roomy))
                break;
            const size_t granules = lowest_bit(later);
            waiting ^= (word)1 << place;
            loop->left -= (intptr_t)(QUICK_WORK + 1 + granules * GRANULE_BYTES / 16);
            loop->pusher.top--;
            fetch_strides((word)address_of(start));
            push_granules(&loop->pusher, address_of(start), granules);
        } else {
            if (!has_granule(taken_on | row_marks(row), start)) {
                if (row_kind(row, bit_of(start)) != POINTER_FREE)
                    break;
                taken_on |= bit_of(start);
            }
            loop->left -= CANDIDATE_WORK;
            loop->pusher.top--;
        }
        if (!has_more_to_pop(loop))
            break;
        start = granule_of(loop->pusher.top[-1]);
        place = start - first;
    } while (LIKELY(place < ROW_GRANULES));

    const word marked = taken_on ^ waiting;
    const word conservative = row_conservative(row);
    const word before = ACQUIRE(row->black) & conservative;
    if (!SEVERAL_CPUS || marked)
        blacken(loop->marker, row, marked);
    if (UNLIKELY(!before) && marked & conservative)
        rescan_later(loop, first);
    return place >= ROW_GRANULES;
}

/* Goes from row to row while they are near, and returns what is left of the budget. It follows an
 * object that was white, so all its work counts as found. Out of line, to have every register. */
READS_ANYTHING NOINLINE static intptr_t mark_by_rows(struct marker *marker, intptr_t left)
{
    struct quick_loop loop;
    begin_quick_loop(&loop, marker, left);
    const word *roomy = roomy_top(marker);
    for (word last = marker->top[-1]; mark_in_row(&loop, granule_of(last), roomy);) {
        const word next = loop.pusher.top[-1];
        if (!is_near(next, last) || !bank_has(marker->bank, granule_of(next)))
            break;
        claim_rows_ahead(quick_row(&loop, granule_of(next)), next > last);
        last = next;
    }
    const size_t work = (size_t)(left - loop.left);
    marker->top = loop.pusher.top;
    marker->found += work;
    marker->conservative_work += work / 2;
    return loop.left;
}

static inline void walk_if_in_same_row(struct quick_loop *loop, word last)
{
    struct marker *marker = loop->marker;
    if (!has_more_to_pop(loop) || (loop->pusher.top[-1] ^ last) >= ROW_BYTES || !loop->plain.span ||
        loop->pusher.top > roomy_top(marker))
        return;
    write_marks(marker, &loop->fresh);
    marker->top = loop->pusher.top;
    loop->left = mark_by_rows(marker, loop->left - CANDIDATE_WORK);
    loop->pusher.top = marker->top;
}

static inline void mark_one(struct quick_loop *loop, struct row *row, granule start)
{
    add_mark(loop->marker, &loop->fresh, row, bit_of(start));
    loop->marker->found += OBJECT_WORK;
}

/* Pops what is pointer-free or marked. That need not queue: its own memory is not read, and no
 * row's address depends on the row before. */
static inline void mark_leaves(struct quick_loop *loop)
{
    for (; has_more_to_pop(loop); loop->pusher.top--, loop->left -= QUICK_WORK) {
        const word candidate = loop->pusher.top[-1];
        if (UNLIKELY(!is_candidate(&loop->plain, candidate)))
            break;
        const granule start = granule_of(candidate);
        struct row *row = quick_row(loop, start);
        const word marks = row_marks(row) | fresh_marks_in(&loop->fresh, row);
        const word exact = ACQUIRE(row->kind_exact); /* as in row_kind */
        if (LIKELY(has_granule(exact & ~(ACQUIRE(row->kind_scan) | marks), start))) {
            mark_one(loop, row, start);
        } else if (!has_granule(marks, start)) {
            break;
        }
    }
}

/* False if the candidate needs the general path. */
READS_ANYTHING static inline bool mark_common(struct quick_loop *loop, word candidate)
{
    struct marker *marker = loop->marker;
    const granule start = granule_of(candidate);
    struct row *row = quick_row(loop, start);
    const word fresh = fresh_marks_in(&loop->fresh, row);
    if (has_granule(row_marks(row) | fresh, start)) {
        loop->left -= QUICK_WORK;
        return true;
    }

    const word scan = ACQUIRE(row->kind_scan);
    const word exact = ACQUIRE(row->kind_exact); /* as in row_conservative */
    if (!has_granule(scan, start)) {
        if (!has_granule(exact, start))
            return false;
        mark_one(loop, row, start);
        loop->left -= OBJECT_WORK;
        mark_leaves(loop);
        return true;
    }

    const word later = starts_in_reach(row, row_starts(row), start % ROW_GRANULES);
    if (UNLIKELY(!later))
        return false;
    const size_t granules = lowest_bit(later);
    if (UNLIKELY(loop->pusher.top + granules * GRANULE_WORDS > marker->limit)) {

        lull_marker_postpone(marker, start);
        marker->found += OBJECT_WORK;
        loop->left -= OBJECT_WORK + STEP_WORK;
        return true;
    }

    const word black = ACQUIRE(row->black) | fresh;
    if (has_granule(exact, start)) {
        if (RACED(!ACQUIRE(lull_types.last))) /* lull_become passes through TYPED */
            return false;
        const size_t work = push_typed(&loop->pusher, start, granules);
        if (UNLIKELY(!work))
            return false;
        mark_one(loop, row, start);
        loop->left -= (intptr_t)work;
        if (UNLIKELY(!(black & scan)) && !ACQUIRE(marker->bank->barriered))
            rescan_later(loop, start);
    } else {
        mark_one(loop, row, start);
        marker->conservative_work += granules * GRANULE_WORDS;
        loop->left -= (intptr_t)(QUICK_WORK + 1 + granules * GRANULE_BYTES / 16);
        push_granules(&loop->pusher, address_of(start), granules);
        if (UNLIKELY(!(black & scan & ~exact)))
            rescan_later(loop, start);
        walk_if_in_same_row(loop, candidate);
    }
    return true;
}

static inline void aim_quick_loop(struct quick_loop *loop, const struct bank *bank, word last)
{
    bool is_low = granule_of(last) < ACQUIRE(bank->untouched.end);
    struct extent side = touched_side(bank, is_low ? LARGE_SIDE : SMALL_SIDE);
    loop->plain.lowest = (word)address_of(side.start);
    loop->plain.span = length_of(side) * GRANULE_BYTES;
    if (UNLIKELY(is_hooked(HOOK_OBJECTS_MARKED) || any_has_trait(TRAIT_BIASED_POINTERS)))
        loop->plain.span = 0;
}

static inline bool follow_to_other_bank(struct quick_loop *loop, word candidate)
{
    struct bank *bank = lull_pool.more ? lull_bank_of(granule_of(candidate)) : NULL;
    if (!bank)
        return false;
    loop->marker->bank = bank;
    loop->row_bias = bank->row_bias;
    loop->left -= QUICK_WORK;
    aim_quick_loop(loop, bank, candidate);
    return true;
}

static inline bool suits_quick_loop(struct quick_loop *loop, word candidate)
{
    if (LIKELY(is_candidate(&loop->plain, candidate)))
        return true;
    const granule at = granule_of(candidate);
    loop->left -= QUICK_WORK;
    return !is_hooked(HOOK_OBJECTS_MARKED) &&
           (bank_has(loop->marker->bank, at) || follow_to_other_bank(loop, candidate)) &&
           !(any_has_trait(TRAIT_BIASED_POINTERS) && block_is_object(loop->marker->bank, at + 1));
}

static inline void enqueue(struct quick_loop *loop, struct fetch_queue *queue, word candidate)
{
    __builtin_prefetch((const void *)candidate);
    __builtin_prefetch((const void *)(candidate + 3 * GRANULE_BYTES - 1)); /* a second line */
    fetch_row(loop->marker, quick_row(loop, granule_of(candidate)));
    queue->candidates[queue->in++ % QUEUE_LENGTH] = candidate;
    loop->marker->limit--;
}

static inline word dequeue(struct marker *marker, struct fetch_queue *queue)
{
    marker->limit++;
    return queue->candidates[queue->out++ % QUEUE_LENGTH];
}

/* Replaces `*last` by the next candidate to mark; false if there is none. */
static inline bool next_candidate(struct quick_loop *loop, struct fetch_queue *queue, word *last)
{
    while (LIKELY(loop->pusher.top != loop->marker->bottom)) {
        word candidate = *--loop->pusher.top;
        if (QUEUE_LENGTH == 1 || is_near(candidate, *last) || lull_marker.heap_is_cached) {
            fetch_strides(candidate);
            *last = candidate;
            return true;
        }
        if (UNLIKELY((intptr_t)(queue->in - queue->out) * QUEUED_WORK > loop->left)) {
            loop->pusher.top++; /* it would only be put back, and queue again in the next slice */
            break;
        }
        enqueue(loop, queue, candidate);
        if (queue->in - queue->out == QUEUE_LENGTH)
            break;
    }
    if (QUEUE_LENGTH == 1 || queue->in == queue->out)
        return false;
    *last = dequeue(loop->marker, queue);
    return true;
}

/* Below the last candidate, so that the next slice goes on where memory has been fetched ahead. */
static inline void put_queue_back(struct marker *marker, struct fetch_queue *queue)
{
    word last = marker->top != marker->bottom ? *--marker->top : 0;
    while (queue->out != queue->in)
        *marker->top++ = dequeue(marker, queue);
    if (last)
        *marker->top++ = last;
}

READS_ANYTHING NOINLINE word lull_mark_quickly(struct marker *marker, struct fetch_queue *queue,
                                               word last, size_t budget)
{
    struct quick_loop loop;
    begin_quick_loop(&loop, marker, (intptr_t)(budget - marker->work));
    aim_quick_loop(&loop, marker->bank, last);
    loop.fresh.row = NULL;
    loop.fresh.bits = 0;

    bool common = true;
    while (common && loop.left > 0 && next_candidate(&loop, queue, &last))
        common = suits_quick_loop(&loop, last) && mark_common(&loop, last);

    write_marks(marker, &loop.fresh);
    marker->top = loop.pusher.top;
    marker->work = budget - (size_t)loop.left;
    if (!common)
        return last;
    if (QUEUE_LENGTH > 1)
        put_queue_back(marker, queue);
    return 0;
}
