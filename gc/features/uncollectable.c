/* Uncollectable objects. They have a heap of their own, by rows, so nothing is kept for each
 * object: once in a cycle, all in those rows are made grey. Those that come later are born marked.
 */
#include "../plan/incremental/allocate.h"
#include "../trace/layout.h"
#include "deferred_free.h"
#include "named_heap.h"

enum {
    ROWS_IN_A_STEP = 16
};

static struct {
    struct extension extension;
    struct lull_heap *heap;
    struct bank *bank; /* how far this cycle has got; NULL at the end */
    granule row;
} uncollectable;

static word uncollectable_in(const struct bank *bank, granule at)
{
    return owner_of(bank, at) == UNCOLLECTABLE_OWNER ? row_objects(row_of(bank, at)) : 0;
}

/* It jumps over long blocks. No buffer of this heap is one. */
static granule next_row_with_starts(const struct bank *bank, granule at)
{
    word starts = row_starts(row_of(bank, at));
    granule last = starts ? at + highest_bit(starts) : bank->end;
    granule end = last < bank->end ? block_end(bank, last) : last;
    return end - last > LONGEST_BUFFER ? row_start(end) : next_row(bank, at);
}

static void shade_row(struct bank *bank, granule at)
{
    word saved = mask();
    tile_lock(at);
    struct row *row = row_of(bank, at);
    word white = row_white(row);
    if (white) {
        make_grey(bank, at + lowest_bit(white));
        plane_set(&row->grey, white);
    }
    tile_unlock(at);
    unmask(saved);
}

static bool shade_uncollectable(struct extension *self, void *event)
{
    (void)self;
    (void)event;
    if (!uncollectable.heap->held) /* only now is it sure that all to come are born marked */
        uncollectable.bank = NULL;
    struct bank *bank = uncollectable.bank;
    if (!bank)
        return true;
    note_new_work();
    granule at = max_of(uncollectable.row, first_row(bank));
    word found = 0;
    for (size_t rows = 0; rows < ROWS_IN_A_STEP && at < bank->end && !found; rows++) {
        if ((found = uncollectable_in(bank, at)))
            shade_row(bank, at);
        at = next_row_with_starts(bank, at);
        lull_marker.work += CANDIDATE_WORK;
    }
    uncollectable.bank = at < bank->end ? bank : bank->next;
    uncollectable.row = at < bank->end ? at : 0;
    return false;
}

static bool rewind_uncollectable(struct extension *self, void *event)
{
    (void)self;
    (void)event;
    lull_buffer_retire(&uncollectable.heap->buffer);
    uncollectable.bank = lull_pool.banks;
    uncollectable.row = 0;
    return false;
}

static bool find_uncollectable(struct extension *self, void *event)
{
    (void)self;
    struct space_query *query = event;
    query->space = &uncollectable.heap->space;
    return query->owner == UNCOLLECTABLE_OWNER;
}

static void list_uncollectable(struct extension *self, struct lull_tracer *tracer)
{
    (void)self;
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        for (granule at = first_row(bank); at < bank->end; at = next_row_with_starts(bank, at)) {
            for (word objects = uncollectable_in(bank, at); objects; objects &= objects - 1)
                lull_tracer_take(tracer, NULL, (word)address_of(at + lowest_bit(objects)));
        }
    }
}

/* None is in a region, and collections of those scan every plain object anyway. */
static const struct root_listing uncollectable_listing = {.roots = list_uncollectable,
                                                          .as_records = true};

static const struct extension_ops uncollectable_ops = {
    .name = "uncollectable objects",
    .rank = RANK_ROOTS,
    .listing = &uncollectable_listing,
    .on = {[HOOK_FIND_SPACE] = find_uncollectable,
           [HOOK_CYCLE_BEGINS] = rewind_uncollectable,
           [HOOK_SCAN_ROOTS] = shade_uncollectable},
};

NOINLINE static bool start_uncollectable(void)
{
    struct lull_heap *heap = lull_check_thread() == LULL_OK ? lull_heap_make(ROW_GRANULES) : NULL;
    if (!heap)
        return false;
    heap->owner = UNCOLLECTABLE_OWNER;
    heap->quota = SIZE_MAX;
    lull_lock();
    if (is_extended_by(&uncollectable.extension)) { /* another thread was quicker */
        lull_free_record(heap);
    } else {
        uncollectable.heap = heap;
        /* On several CPUs, objects are born white until a cycle's first handshake is over. */
        uncollectable.bank = lull_marking ? lull_pool.banks : NULL;
        uncollectable.row = 0;
        lull_deferred_frees_start(NULL);
        lull_extend(&uncollectable.extension, &uncollectable_ops, 0);
    }
    lull_unlock();
    return true;
}

static void uncollectable_entered(void *words, const void *sp)
{
    const size_t size = argument(words, 0);
    struct request request;
    request_init(&request, granules_for(size), (enum kind)argument(words, 1));
    request.sp = sp;
    void *object = NULL;
    if (lull_check_thread() == LULL_OK &&
        (is_extended_by(&uncollectable.extension) || start_uncollectable())) {
        count_spare_byte(size);
        request_direct(&request, &uncollectable.heap->space);
        object = FENCED(lull_allocate_untyped(&request), size);
    }
    leave_with_block(words, &request, object);
}

__attribute__((always_inline)) static inline void *allocate_uncollectable(size_t size,
                                                                          enum kind kind)
{
    if (DEBUG_BUILD || size - 1 >= TILE_GRANULES * GRANULE_BYTES / 2 ||
        UNLIKELY(!is_extended_by(&uncollectable.extension) || !may_lock()))
        return ENTER(uncollectable_entered, size, kind, 0);
    const size_t granules = granule_of(size + lull_gate.rounding);
    word saved = mask();
    void *object = buffer_allocate(&uncollectable.heap->buffer, granules, kind);
    if (LIKELY(object))
        count_spare_byte_masked(this_cpu(), size, granules);
    unmask(saved);
    if (UNLIKELY(!object))
        return ENTER(uncollectable_entered, size, kind, 0);
    if (kind == CONSERVATIVE)
        lull_zero_granules(object, granules);
    return object;
}

void *lull_alloc_uncollectable(size_t size)
{
    return allocate_uncollectable(size, CONSERVATIVE);
}

void *lull_alloc_uncollectable_data(size_t size)
{
    return allocate_uncollectable(size, POINTER_FREE);
}
