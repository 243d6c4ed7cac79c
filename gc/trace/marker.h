/* The marker: follows references until nothing is grey, in pieces of bounded work.
 *
 * The mark stack holds candidates: words that lie within the pool's bounds. One is looked up only
 * when it is popped, so it cannot go stale when an object is freed. An object is scanned at once
 * only if the stack has room for all of it. Otherwise it is made grey in the side table, where
 * there is always room, and is visited later, a piece at a time, from an empty stack.
 *
 * A marker belongs to the holder of the lock, or to one CPU that marks in parallel. */
#ifndef LULL_TRACE_MARKER_H
#define LULL_TRACE_MARKER_H

#include "../heap/pool.h"

/* A unit of work is about a dozen instructions, or two words scanned. */
enum {
    CANDIDATE_WORK = 4,
    OBJECT_WORK = 6,
    STEP_WORK = 8,
    LEAST_PIECE_WORDS = 8,
    MOST_PIECE_WORDS = 512,
    CACHED_BYTES = 256 * 1024
};

/* How far the scan of one object has got; all zero at its start. */
struct progress {
    size_t offset; /* in bytes: of the next word if conservative, of the current element if typed */
    size_t field;
    size_t item;
};

/* Objects of one row that wait for a visit, and the one being visited. Only hints: each is looked
 * up again when its turn comes. */
struct visit {
    bool repeat; /* they were scanned before, so an invalidated root scan may drop them */
    struct bank *bank;
    granule row;
    word waiting;
    granule object;
    struct progress progress;
};

struct marker {
    OWN_CACHE_LINE word *top;
    word *bottom;
    word *limit;
    struct bank *bank;         /* that of the last candidate */
    size_t piece;              /* most references to trace at once */
    size_t conservative_piece; /* most words to scan, which is cheaper */
    size_t work;               /* done in this slice */
    word typed_sp;  /* the deepest that tracing has gone in it, or 0; another may have another stack
                     */
    size_t budget;  /* for that */
    size_t found;   /* work on objects that the marker found white; it may wrap */
    size_t visited; /* work on grey objects, likewise */
    size_t conservative_work; /* in this cycle: what each rescan would have to repeat */
    struct visit visit;
    struct progress *nested; /* the deeper levels of the visit's progress */
    bool heap_is_cached;     /* so little is in use that prefetching does not pay */

#ifdef LULL_SMP
    bool parallel;  /* other markers may be running */
    size_t offered; /* to them: the next place on the stack, from the bottom */
#endif
};

/* The one that scans the roots. */
PLACE_STATE(MARKER, struct marker, POOL_END);
#define lull_marker STATE(MARKER, struct marker)

/* For HOOK_OBJECTS_MARKED. */
struct marked_objects {
    struct marker *marker;
    granule row;
    word starts;
};

void lull_report_marked(struct marker *marker, granule row, word starts);
#define report_marked INLINE_FOR_SPEED(report_marked)

static inline void inline_report_marked(struct marker *marker, granule row, word starts)
{
    struct marked_objects marked;
    marked.marker = marker;
    marked.row = row;
    marked.starts = starts;
    call_hooks(HOOK_OBJECTS_MARKED, &marked);
}

/* Changes whenever an object becomes black. */
static inline size_t marker_progress(const struct marker *marker)
{
    return marker->found + marker->visited;
}

/* Has the objects at `bits` of one row visited next. Nothing else may be waiting. */
static inline void marker_line_up(struct marker *marker, struct bank *bank, granule row, word bits,
                                  bool repeat)
{
    marker->visit.bank = bank;
    marker->visit.row = row;
    marker->visit.waiting = bits;
    marker->visit.repeat = repeat;
}

/* Tracing a type goes deeper than the stack that sync/entry.h clears, so the marker sees to that.
 */
void lull_marker_note_depth(struct marker *marker);

static inline void marker_init(struct marker *marker, word *stack, size_t entries)
{
    marker->top = marker->bottom = stack;
    marker->limit = stack + entries;
}

/* Sizes the pieces, and sets `work` to 0. */
void lull_marker_begin_slice(struct marker *marker, size_t budget);

static inline void marker_begin_cycle(struct marker *marker)
{
    marker->conservative_work = 0;
    if (FAVOUR_SPEED)
        marker->heap_is_cached = pool_used() <= CACHED_BYTES / GRANULE_BYTES;
}

static inline void marker_drop_work(struct marker *marker)
{
    marker->top = marker->bottom;
    marker->visit.object = marker->visit.waiting = 0;
}

/* An object is being freed, and whatever takes its place must not inherit its visit. */
static inline void marker_forget(struct marker *marker, granule start)
{
    if (marker->visit.object == start)
        marker->visit.object = 0;
}

/* The next parallel marker from `*cpu` on, or NULL. Needs the lock. */
static inline struct marker *next_marker(struct cpu **cpu)
{
    struct marker *marker = NULL;
#ifdef LULL_SMP
    for (; *cpu && !marker; *cpu = next_cpu(*cpu))
        marker = (*cpu)->marker;
#endif
    (void)cpu;
    return marker;
}

/* Most words are zero or small. If even their union is below the pool, none of them is in it. */
READS_ANYTHING static inline bool eight_lie_below(const any_word *at, word lowest)
{
    return (read_conservatively(at) | read_conservatively(at + 1) | read_conservatively(at + 2) |
            read_conservatively(at + 3) | read_conservatively(at + 4) |
            read_conservatively(at + 5) | read_conservatively(at + 6) |
            read_conservatively(at + 7)) < lowest;
}

/* The caller has made sure that there is room. */
static inline void marker_push(struct marker *marker, word value)
{
    if (may_be_in_pool(value))
        *marker->top++ = value;
}

/* Scans up to a piece of the aligned words from `*at` to `end`, and advances `*at`. Returns true at
 * the end. The stack must be empty. */
bool lull_marker_scan(struct marker *marker, word *at, word end);

/* Pops and marks until the stack is empty or `marker->work` reaches `budget`. */
void lull_marker_pop(struct marker *marker, size_t budget);

/* Visits the waiting objects for as long as they are short, and there is room and time. */
void lull_marker_visit_short(struct marker *marker, size_t budget);

/* Has later rescans scan the marked unbarriered objects of a row again. */
void lull_marker_rescan_row(struct marker *marker, struct bank *bank, granule start);

/* Works until `marker->work` reaches `budget` or nothing is grey; true in the second case. */
bool lull_marker_drain(struct marker *marker, size_t budget);

/* A bank that has a grey object, or NULL. Final only with the mask held. */
static inline struct bank *grey_bank(void)
{
    return ACQUIRE(lull_pool.grey);
}

#endif
