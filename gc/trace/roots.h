/* The roots, and the scan that goes through them a bounded step at a time. All of it needs the
 * lock, unless it says otherwise. */
#ifndef LULL_TRACE_ROOTS_H
#define LULL_TRACE_ROOTS_H

#include "../heap/buffer.h"
#include "barrier.h"
#include "extension.h"
#include "stack.h"
#include "types.h"
#include <lull/internal/start.h>

/* A range of memory outside the heap. */
struct root {
    struct root *next;
    union {
        struct {
            word start;
            word end;
        };
        word bounds[2];
    };
    size_t scanned_in; /* the scan's `cycle`; once in each is enough if it is barriered */
    bool barriered;
    bool allocated; /* it is a record in the pool */
    bool stacked;   /* it stands in for one that is being made */
    bool by_gc_h;   /* GC_add_roots made it; set only in a record, which starts out zeroed */
};

/* Memory inside static ranges that is not to be scanned. */
struct exclusion {
    struct exclusion *next;
    word start;
    size_t size;
};

/* In the order of a scan. */
enum stage {
    STAGE_OBJECTS, /* marked objects that have no barrier either */
    STAGE_RANGES,
    STAGE_EXTENSIONS,
    STAGE_MUTATORS,
    STAGE_FIXPOINT,
    STAGE_DONE,
    STAGE_CLEARING /* after the last scan of a cycle */
};

struct root_scan {
    enum stage stage;
    lull_status error;         /* why this scan cannot see all roots */
    SHARED bool all_barriered; /* strict mode, for this cycle: only stacks need scanning again */
    bool fields_barriered;     /* for this cycle: typed objects and root slots need no rescan */
    size_t cycle;

    /* lull_row_in_use, if they had one at first, so that no set knows where they are. */
    size_t (*every_row)(const struct bank *bank, size_t from);

    struct bank *bank;
    struct root *root;
    struct extension *extension;
    struct lull_thread *mutator;
    size_t part; /* the next row; or of a context, or an extension's own */
    union {
        struct {
            word at;    /* the next address in the range or part; 0 at its start */
            word limit; /* of a stretch of the range with nothing to leave out */
        };
        struct extent stretch; /* of objects, that rescan_quickly.c is going through */
    };
};

struct roots {
    struct root_scan scan;
    struct root *ranges;
    struct exclusion *excluded;
    struct lull_thread *mutators; /* by the address of their stacks */
    struct lull_thread *tree;     /* the same, as a treap */
    uint16_t stacked;             /* ranges whose record is on a stack */
    uint16_t own_bytes;           /* of lull_state */

    /* Who runs this pause, and where its registers were spilled. NULL from a plain idle hook. */
    struct lull_thread *caller;
    const void *caller_sp;

    struct root libc_heap; /* among the ranges, once the C library's malloc has been used */
};

PLACE_STATE(ROOTS, struct roots, TYPES_END);
#define lull_roots STATE(ROOTS, struct roots)

/* For a hook that is called in steps, and has no other use for the scan's `part`. */
static inline bool is_first_step(struct root_scan *scan)
{
    return !scan->part++;
}

/* In root_scan.c. Goes to the start of a stage. */
void lull_root_scan_enter(enum stage stage);

/* The number of the first row from `from` on that may be read, or BITSET_NONE. */
size_t lull_row_in_use(const struct bank *bank, size_t from);

/* One step of any stage but STAGE_MUTATORS, with the mark stack empty. True if the stage is done.
 */
bool lull_root_scan_step(void);

/* In rescan_quickly.c. Goes on with STAGE_OBJECTS until the slice is over, or there is something to
 * mark or to visit. True at the end of the scan's bank. */
bool lull_rescan_quickly(struct root_scan *scan);

/* In extension.c. The same for the stage of a hook. */
bool lull_step_extension(struct root_scan *scan, enum hook hook);

/* Likewise. True when the extensions have dealt with all that died. */
bool lull_clear_slice(size_t budget);

/* Marking from dead objects, once it has ended for the live ones. No mutator can reach those, so
 * this needs no barrier. */
struct revival {
    struct root_scan pass; /* of HOOK_FIXPOINT */
    size_t progress;       /* the marker's, when that began */
};

static inline void revival_begin(struct revival *revival)
{
    revival->pass.extension = NULL;
    revival->progress = marker_progress(&lull_marker);
}

/* One bounded step. True once all is marked that has been pushed or made grey since the beginning.
 */
bool lull_revival_step(struct revival *revival);

/* In roots.c. Takes a root out, and frees its record. */
void lull_root_remove(struct root *root);

/* The latest that starts at `start`, or NULL. */
struct root *lull_root_at(word start);

/* The same for one that holds `address`. */
static inline const struct root *root_around(const void *address)
{
    const struct root *root = lull_roots.ranges;
    while (root && (word)address - root->start >= root->end - root->start)
        root = root->next;
    return root;
}

/* Adds a root whose other members are set. */
void lull_root_link(struct root *root);

/* Asks the port for the roots that move. Call it before each pass over the ranges. */
static inline void ranges_refresh(void)
{
    struct root *heap = as_base(&lull_roots.libc_heap);
    const bool is_linked = heap->end;
    lull_port_find_roots(heap->bounds);
    if (heap->end && !is_linked) {
        heap->next = lull_roots.ranges;
        lull_roots.ranges = heap;
    }
}

/* One step of STAGE_RANGES. */
bool lull_ranges_scan(void);

/* Moves a scan's `at` over what is left out there, and sets its `limit`. The two may be equal: one
 * call takes bounded time. Returns the work. */
size_t lull_range_advance(struct root_scan *scan, const struct root *root);

/* The same for the banks in memory that lies from `start` to `end`. Anywhere. */
void lull_leave_banks_out(struct root_scan *scan, word start, word end);

/* Moves `*at` over a bank that lies inside a stack, and returns how far to scan from there. */
static inline word stack_stretch(const struct lull_thread *thread, word *at)
{
    struct root_scan scan;
    scan.at = *at;
    scan.limit = (word)thread->stack_high;
    lull_leave_banks_out(&scan, (word)thread->stack_low, scan.limit);
    *at = scan.at;
    return scan.limit;
}

/* A range that is no more than a stack, or a part of one, was put there on purpose. */
static inline bool has_stack_inside(word start, word end, const struct lull_thread *thread)
{
    word low = (word)thread->stack_low;
    word high = (word)thread->stack_high;
    return start <= low && high <= end && end - start > high - low;
}

/* A bank or a stack has been added, which ranges must leave out. While objects are scanned, the
 * limit's word is the end of their stretch. */
static inline void ranges_have_new_gap(void)
{
    if (!FAVOUR_SPEED || lull_roots.scan.stage != STAGE_OBJECTS)
        lull_roots.scan.limit = 0;
}

/* In mutator_tree.c. The first mutator whose stack ends above `at`, or NULL. */
struct lull_thread *lull_mutator_above(word at);

/* Each keeps both the list and the tree. The second does nothing, and is false, for a stranger. */
void lull_mutator_insert(struct lull_thread *thread);
bool lull_mutator_remove(const struct lull_thread *thread);
bool lull_mutator_is_attached(const struct lull_thread *thread);

/* In caller.c. Whether a scan would see an object that the caller is given, for one that is no
 * handler and has passed lull_check_thread; if not, reports why. Without the lock. */
lull_status lull_check_mutator(void);

/* The record of listed mutators has no bounds, and admits all. */
static inline void admit_mutator(const struct lull_thread *thread)
{
    buffers_admit((word)thread->stack_low, (word)thread->stack_high - 1 - (word)thread->stack_low);
}

/* Makes it this CPU's mutator; NULL stands for any other thread. With no switch possible. */
static inline void mutator_runs(struct lull_thread *thread)
{
    this_cpu()->current = thread;
    if (!thread || thread->lull_private.stackless)
        buffers_admit(0, 0);
    else
        admit_mutator(thread);
}

/* What a mutator's record holds while it is attached. */
static inline unsigned char attachment(void)
{
    return (unsigned char)(lull_epoch | 0x80);
}

/* And from lull_thread_detach_nowait until it is unlinked. */
enum {
    LEAVING = 1
};

static inline void enrol_mutator(struct lull_thread *thread)
{
    zero_up_to(&thread->lull_private, &thread->lull_private + 1);
    thread->lull_private.attachment = attachment();
}

/* Makes the first mutator and switches to it, before there is anything to lock. */
static inline void mutators_start(struct lull_thread *thread)
{
    enrol_mutator(thread);
    this_cpu()->current = lull_roots.mutators = lull_roots.tree = thread;
    admit_mutator(thread);
}

/* In mutators.c. The first fails with LULL_OVERLAP; the second says whether it was attached. */
lull_status lull_mutator_link(struct lull_thread *thread);
bool lull_mutator_unlink(struct lull_thread *thread);

/* Unlinks one that is LEAVING, and whose context has been shaded. */
void lull_mutator_let_go(struct lull_thread *thread);

/* Scans a piece of one context, with `sp` in place of the saved one if it is not NULL. True at its
 * end. */
bool lull_context_scan(const struct lull_thread *thread, const void *sp);

/* In tight.c. Sets the pool's `tight_shift`, once; anywhere. The second adds the byte before each
 * candidate from `found` on that lies on such a border. */
void lull_make_tight(unsigned shift);
void lull_push_tight_borders(const word *found);

/* Gives every word of a context to `visit`, or if that is NULL shades it, for as long as the
 * barrier is on. It takes no lock, so it delays only its caller. */
void lull_context_visit(const struct lull_thread *thread, const void *sp,
                        void (*visit)(word value));

/* For HOOK_LISTED_MUTATOR. */
struct mutator_query {
    size_t index;
    struct lull_thread *thread;
};

static inline void mutator_rewind(struct mutator_query *query)
{
    query->index = 0;
    query->thread = NULL;
}

/* Steps through the attached mutators, and then the listed ones, which it describes in `scratch`.
 */
bool lull_mutator_next(struct mutator_query *query, struct lull_thread *scratch);

static inline bool is_on_a_cpu(const struct lull_thread *thread)
{
    const struct cpu *cpu = first_cpu();
    while (cpu && cpu->current != thread)
        cpu = next_cpu(cpu);
    return cpu;
}

/* Where a mutator's stack pointer is while all are stopped, if not in its saved place: `own_sp` if
 * it is the caller, or where it parked on another CPU. */
static inline const void *live_stack_pointer(const struct lull_thread *thread, const void *own_sp)
{
    if (on_stack_of(thread, own_sp))
        return own_sp;
    bool parked = SEVERAL_CPUS && ACQUIRE(thread->lull_private.collecting);
    return parked ? ACQUIRE(thread->lull_private.sp) : NULL;
}

#endif
