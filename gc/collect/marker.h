/* The marker: follows references until nothing is grey, in pieces of bounded work.
 *
 * Its stack holds *candidates*: words that lie within the pool's bounds. One is looked up only when
 * it is popped, so it cannot go stale when an object is freed. An object is scanned only if the
 * stack has room for all of it. Otherwise it is made grey in the side table, where there is always
 * room, and is *visited* later, a piece at a time, from an empty stack. */
#ifndef LULL_COLLECT_MARKER_H
#define LULL_COLLECT_MARKER_H

#include "../memory/bank.h"

/* A unit of work is about a dozen instructions, or two words scanned. */
enum {
    CANDIDATE_WORK = 4,
    OBJECT_WORK = 6,
    STEP_WORK = 8,
    LEAST_PIECE_WORDS = 8,
    MOST_PIECE_WORDS = 512
};

/* How far the scan of one object has got; all zero at its start. */
struct progress {
    size_t offset; /* in bytes: of the next word if plain, of the current element if typed */
    size_t field;
    size_t item;
};

/* Objects of one row that wait for a visit, and the one being visited. Only hints: each is looked
 * up again when its turn comes. */
struct visit {
    struct bank *bank;
    granule row;
    word waiting;
    granule object;
    struct progress progress;
    bool repeat; /* they were scanned before, so a spoilt round may drop them */
};

struct marker {
    word *top;
    word *bottom;
    word *limit;
    word lowest; /* the pool's addresses lie in [lowest, lowest + span) */
    word span;
    struct bank *bank;  /* that of the last candidate */
    size_t piece;       /* most references to trace at once */
    size_t plain_piece; /* most words to scan, which is cheaper */
    size_t work;        /* done in this slice */
    size_t found;       /* work on objects that the marker found white; it may wrap */
    size_t visited;     /* work on grey objects, likewise */
    size_t plain_work;  /* in this cycle: what the next round would have to repeat */
    struct visit visit;
    struct progress *nested; /* the deeper levels of that visit's progress */
#ifdef LULL_SMP
    bool in_company; /* other markers may be running */
    size_t offered;  /* to them: the next place on the stack, from the bottom */
#endif

    /* The seam to typed objects. Pushes at most `most` candidates, and returns true at the end. */
    bool (*trace)(struct marker *marker, granule start, granule end, struct progress *progress,
                  size_t most);

    /* If set, told of each object that becomes black, and of some more than once. It may make
     * objects grey, but not push. */
    void (*on_marked)(struct marker *marker, granule start);
};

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

static inline void marker_init(struct marker *marker, word *stack, size_t entries)
{
    marker->top = marker->bottom = stack;
    marker->limit = stack + entries;
}

/* Pieces are a small part of the budget, as a slice can overshoot it by one. */
static inline void marker_begin_slice(struct marker *marker, size_t budget)
{
    size_t most = min_of((size_t)(marker->limit - marker->bottom) / 2, MOST_PIECE_WORDS);
    marker->piece = min_of(max_of(budget / 8, LEAST_PIECE_WORDS), most);
    marker->plain_piece = min_of(3 * marker->piece, most);
    marker->work = 0;
}

static inline void marker_cover(struct marker *marker, struct bank *bank)
{
    marker->bank = bank;
    word lowest = (word)address_of(bank->floor);
    word highest = max_of((word)address_of(bank->end), marker->lowest + marker->span);
    marker->lowest = marker->span ? min_of(lowest, marker->lowest) : lowest;
    marker->span = highest - marker->lowest;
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
    if (value - marker->lowest < marker->span)
        *marker->top++ = value;
}

/* Scans up to a piece of the aligned words from `*at` to `end`, and advances `*at`. Returns true at
 * the end. The stack must be empty. */
bool lull_marker_scan(struct marker *marker, word *at, word end);

/* Pops and marks until the stack is empty or `marker->work` reaches `budget`. */
void lull_marker_pop(struct marker *marker, size_t budget);

/* Visits the waiting objects for as long as they are short and plain, and there is room and time.
 */
void lull_marker_visit_short(struct marker *marker, size_t budget);

/* Has later rounds scan the marked plain objects of a row again. */
void lull_marker_keep_plain(struct marker *marker, struct bank *bank, granule start);

/* Works until `marker->work` reaches `budget` or nothing is grey; true in the second case. */
bool lull_marker_drain(struct marker *marker, size_t budget);

/* Whether any bank has a grey object. Final only with the mask held. */
struct bank *lull_marker_grey_bank(void);

#endif
