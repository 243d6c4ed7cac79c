#include "../base/core.h"
#include "../memory/chunk.h"
#include "barrier.h"

#ifndef LULL_CPU_PREFETCH_DEPTH
#define LULL_CPU_PREFETCH_DEPTH 1
#endif

enum {
    QUEUE_LENGTH = LULL_CPU_PREFETCH_DEPTH,
    GRANULE_WORDS = GRANULE_BYTES / sizeof(word)
};

/* A marked object whose memory is on its way to the cache. */
struct queued {
    granule start;
    uint32_t granules;
    bool typed;
};

READS_ANYTHING static inline word *push_words(const struct marker *marker, word *top,
                                              const any_word *at, const any_word *end)
{
    const word lowest = marker->lowest;
    const word span = marker->span;
    for (; at != end; at++) {
        word value = *at;
        if (value - lowest < span)
            *top++ = value;
    }
    return top;
}

READS_ANYTHING bool lull_marker_scan(struct marker *marker, word *at, word end)
{
    word from = round_up(*at, sizeof(word));
    size_t left = from < end ? (end - from) / sizeof(word) : 0;
    size_t words = min_of(left, marker->piece);

    marker->top =
        push_words(marker, marker->top, (const any_word *)from, (const any_word *)from + words);
    marker->work += words;
    *at = from + words * sizeof(word);
    return words == left;
}

__attribute__((noinline)) static void postpone(struct marker *marker, granule start)
{
    struct bank *bank = lull_bank_of(start);
    word saved = mask();
    make_grey(bank, start);
    unmask(saved);
    marker->work += STEP_WORK;
}

__attribute__((noinline)) static void keep_plain_row(struct marker *marker, struct bank *bank,
                                                     granule start)
{
    word saved = mask();
    lull_chunk_keep_plain(bank, start);
    unmask(saved);
    marker->work += STEP_WORK / 2;
}

__attribute__((noinline)) static void trace_whole(struct marker *marker, granule start,
                                                  size_t granules)
{
    struct progress progress;
    progress.offset = progress.field = progress.item = 0;
    if (!marker->trace(marker, start, start + granules, &progress, granules * GRANULE_WORDS))
        postpone(marker, start);
}

/* Marks what a candidate points into. True if that is an object that now has to be scanned. */
static inline bool mark(struct marker *marker, struct bank **bank, word candidate,
                        struct queued *object)
{
    granule start = granule_of(candidate);
    if (UNLIKELY(!bank_has(*bank, start))) {
        struct bank *other = lull_bank_of(start);
        marker->work += CANDIDATE_WORK;
        if (!other)
            return false;
        *bank = other;
    }
    /* Most pointers are to a start. Branching on that keeps the search off the critical path. */
    if (UNLIKELY(!chunk_is_object(*bank, start))) {
        marker->work += 2 * CANDIDATE_WORK;
        if (!(start = object_around(*bank, start)))
            return false;
    }

    struct row *row = row_of(*bank, start);
    word bit = bit_of(start);
    word black = row->black;
    if ((black | row->grey) & bit)
        return false;
    row->black = black | bit;
    marker->found += OBJECT_WORK;
    if (UNLIKELY(marker->on_marked))
        marker->on_marked(marker, start);
    if (!(row->scan & bit))
        return false;

    size_t granules = chunk_end(*bank, start) - start;
    object->typed = row->exact & bit;
    if (!object->typed && UNLIKELY(!(black & row_plain(row))))
        keep_plain_row(marker, *bank, start);
    if (UNLIKELY(granules * GRANULE_WORDS > marker->piece)) {
        postpone(marker, start);
        return false;
    }
    object->start = start;
    object->granules = (uint32_t)granules;
    return true;
}

/* Pops candidates. Work is charged as an object joins the queue, and the queue is emptied before
 * the return, so that nothing in it can be freed meanwhile. */
READS_ANYTHING static void drain_stack(struct marker *marker, size_t budget)
{
    struct queued queue[QUEUE_LENGTH];
    size_t in = 0;
    size_t out = 0;
    struct bank *bank = lull_core->banks;
    word *top = marker->top;

    /* With a queue of one, GCC cannot see that the entry is written before it is read. */
    queue[0].start = queue[0].granules = 0;
    queue[0].typed = false;

    for (;;) {
        if (top != marker->bottom && in - out < QUEUE_LENGTH && marker->work < budget) {
            struct queued *object = &queue[in % QUEUE_LENGTH];
            marker->work += CANDIDATE_WORK;
            if (mark(marker, &bank, *--top, object)) {
                size_t work = OBJECT_WORK + (size_t)object->granules * GRANULE_WORDS;
                marker->work += work;
                marker->plain_work += object->typed ? 0 : work;
                if (QUEUE_LENGTH > 1)
                    __builtin_prefetch(address_of(object->start));
                in++;
            }
        } else if (out != in) {
            const struct queued *object = &queue[out++ % QUEUE_LENGTH];
            size_t words = (size_t)object->granules * GRANULE_WORDS;
            const any_word *at = address_of(object->start);
            if (UNLIKELY(words > (size_t)(marker->limit - top))) {
                postpone(marker, object->start);
            } else if (object->typed) {
                marker->top = top;
                trace_whole(marker, object->start, object->granules);
                top = marker->top;
            } else {
                top = push_words(marker, top, at, at + words);
            }
        } else {
            marker->top = top;
            return;
        }
    }
}

/* Scans a piece of the object being visited. */
static void continue_visit(struct marker *marker, struct visit *visit)
{
    granule start = visit->object;
    enum kind kind = chunk_kind(visit->bank, start);
    size_t before = marker->work;
    bool done = true;

    if (kind == PLAIN) {
        word at = (word)address_of(start) + visit->progress.offset;
        done = lull_marker_scan(marker, &at, (word)address_of(chunk_end(visit->bank, start)));
        visit->progress.offset = at - (word)address_of(start);
        marker->plain_work += visit->repeat ? 0 : marker->work - before;
    } else if (kind == TYPED) {
        done = marker->trace(marker, start, chunk_end(visit->bank, start), &visit->progress,
                             marker->piece);
    }
    if (!visit->repeat)
        marker->visited += marker->work - before;
    if (done)
        visit->object = 0;
}

static void begin_visit(struct visit *visit)
{
    visit->object = visit->row + lowest_bit(visit->waiting);
    visit->waiting &= visit->waiting - 1;
    visit->progress.offset = visit->progress.field = visit->progress.item = 0;
}

struct bank *lull_marker_grey_bank(void)
{
    struct bank *bank = lull_core->banks;
    while (bank && rowset_is_empty(&bank->grey_rows))
        bank = bank->next;
    return bank;
}

/* Turns one row's grey objects black, and lines them up for a visit. The row leaves the set in the
 * same step, so a handler that shades another of its objects puts it back. */
static void harvest(struct marker *marker, struct bank *bank)
{
    size_t number = lull_rowset_next(&bank->grey_rows, 0);
    granule at = numbered_row(bank, number);
    struct row *row = row_of(bank, at);

    word saved = mask();
    word grey = row->grey & row_objects(row);
    row->grey &= ~grey;
    row->black |= grey;
    lull_rowset_remove(&bank->grey_rows, number);
    unmask(saved);

    if (grey & row_plain(row))
        keep_plain_row(marker, bank, at);
    for (word bits = marker->on_marked ? grey : 0; bits; bits &= bits - 1)
        marker->on_marked(marker, at + lowest_bit(bits));
    marker->visited += OBJECT_WORK;
    marker->work += STEP_WORK;
    marker_line_up(marker, bank, at, grey & row->scan, false);
}

bool lull_marker_drain(struct marker *marker, size_t budget)
{
    struct visit *visit = &marker->visit;
    while (marker->work < budget) {
        struct bank *bank;
        if (marker->top != marker->bottom) {
            drain_stack(marker, budget);
        } else if (visit->object || visit->waiting) {
            if (!visit->object)
                begin_visit(visit);
            continue_visit(marker, visit);
        } else if ((bank = lull_marker_grey_bank())) {
            harvest(marker, bank);
        } else {
            return true;
        }
        marker->work += STEP_WORK;
    }
    return false;
}
