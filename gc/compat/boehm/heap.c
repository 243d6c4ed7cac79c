/* Starting, growing and collecting. */
#include "../../api/control.h"
#include "../../api/memory.h"
#include "../../plan/incremental/pacer.h"
#include "boehm.h"

enum {
    FIRST_BANK_BYTES = 1 << 20,
    LEAST_BANK_BYTES = 1 << 16,
    /* The defaults would follow the first bank, which the heap soon outgrows. */
    GROWN_MARK_STACK_ENTRIES = 4096,
    MOST_THREADS = 64
};

struct boehm lull_gc;

static bool map_bank(size_t size)
{
    size_t heap = GC_get_heap_size();
    if (lull_gc.most_heap && (heap > lull_gc.most_heap || size > lull_gc.most_heap - heap))
        return false;
    void *memory = lull_gc_map(size);
    if (memory && lull_add_bank_locked(memory, size, LULL_BANK_GENERAL) == LULL_OK)
        return true;
    if (memory)
        lull_gc_unmap(memory, size);
    return false;
}

/* An object must fit in one bank, so the heap grows by half if it can, and else by as much of that
 * as it gets. Needs the lock. */
static bool grow_heap(size_t needed)
{
    ASSERT_LOCKED();
    if (!lull_gc.grows || needed > SIZE_MAX / 2 || needed / GRANULE_BYTES > UINT32_MAX / 2)
        return false;
    size_t least = needed + needed / 16 + LEAST_BANK_BYTES; /* a bank holds its own tables */
    for (size_t size = GC_get_heap_size() / 2; size > least; size /= 2) {
        if (map_bank(size))
            return true;
    }
    return map_bank(least);
}

/* Mutators run out of memory together, and one new bank will do for them all. The count ends the
 * retries of a request that this bank cannot serve. Needs the lock. */
static bool has_just_grown(size_t size)
{
    ASSERT_LOCKED();
    static const struct bank *counted;
    static unsigned retries;
    const struct bank *last = lull_pool.banks;
    while (last->next)
        last = last->next;
    retries = last == counted ? retries + 1 : 0;
    counted = last;
    return retries < MOST_THREADS && granule_of(size) < length_of(last->wild);
}

static bool grow_when_exhausted(size_t size, lull_status why, void *arg)
{
    (void)why;
    (void)arg;
    gc_lock();
    bool grown = (SEVERAL_CPUS && has_just_grown(size)) || grow_heap(size);
    lull_unlock();
    return grown;
}

/* Links have no read barrier, so they must be cleared before any mutator runs again. */
static bool process_at_marking_end(struct extension *self, void *event)
{
    (void)self;
    (void)event;
    if (lull_gc.process_unreachable)
        (*lull_gc.process_unreachable)();
    return false;
}

static bool follow_cycle(struct extension *self, void *event)
{
    (void)self;
    enum lull_event_kind kind = *(const enum lull_event_kind *)event;
    if (kind == LULL_MARKING_BEGINS) {
        lull_gc.allocated_before_cycle = GC_get_total_bytes();
    } else if (kind == LULL_CYCLE_ENDS) { /* the next may begin before any allocation */
        lull_gc.should_grow = lull_pacer.headroom < lull_pool.capacity / 2;
        lull_gc.deferred_work = true;
    }
    return false;
}

static const struct extension_ops boehm_ops = {
    .name = "gc.h",
    .rank = RANK_ROOTS,
    .traits = TRAIT_UNBARRIERED,
    .on = {[HOOK_MARKING_ENDED] = process_at_marking_end, [HOOK_EVENT] = follow_cycle},
};

static lull_status start_own_heap(void)
{
    static const struct lull_config config = {.mark_stack_entries = GROWN_MARK_STACK_ENTRIES,
                                              .max_cpus = SEVERAL_CPUS ? MOST_THREADS : 0,
                                              .out_of_memory = grow_when_exhausted};
    lull_gc.grows = true;
    return lull_init(lull_gc_map(FIRST_BANK_BYTES), FIRST_BANK_BYTES, &config);
}

void GC_init(void)
{
    unsigned epoch = lull_gc.extension.epoch;
    if (epoch == lull_epoch + 1)
        return;
    if (epoch) /* its finalizers and links lie in the old heap */
        lull_port_panic("gc.h cannot be used again after lull_shutdown");
    if (!is_started() && start_own_heap() != LULL_OK)
        lull_port_panic("GC_INIT could map no heap; call lull_init first");
    gc_lock();
    if (!is_extended_by(&lull_gc.extension))
        lull_extend_unbarriered(&lull_gc.extension, &boehm_ops);
    lull_unlock();
}

int GC_is_init_called(void)
{
    return is_extended_by(&lull_gc.extension);
}

/* Growing only when a cycle frees nothing would have a nearly full heap collected over and over. */
void lull_gc_do_deferred_work(void)
{
    gc_lock();
    lull_gc.deferred_work = false;
    if (lull_gc.should_grow) {
        lull_gc.should_grow = false;
        grow_heap(0);
    }
    lull_unlock();
    if (lull_gc.finalize)
        (*lull_gc.finalize)();
}

int GC_expand_hp(size_t size)
{
    GC_init();
    gc_lock();
    bool grown = grow_heap(size);
    lull_unlock();
    return grown;
}

void GC_set_max_heap_size(GC_word size)
{
    lull_gc.most_heap = size;
}

void GC_gcollect(void)
{
    GC_init();
    lull_collect();
    lull_gc_do_deferred_work();
}

void GC_disable(void)
{
    GC_init();
    lull_inhibit_collection();
}

void GC_enable(void)
{
    lull_allow_collection();
}

int GC_is_disabled(void)
{
    if (!is_started())
        return false;
    bool took = lock_unless_held();
    bool disabled = lull_cycle.inhibitions;
    unlock_if(took);
    return disabled;
}

/* Lull can always work in slices, so there is nothing to turn on. */
void GC_enable_incremental(void)
{
    GC_init();
    lull_gc.incremental = true;
}

int GC_is_incremental_mode(void)
{
    return lull_gc.incremental;
}

void GC_start_incremental_collection(void)
{
    GC_init();
    lull_request_cycle();
    GC_collect_a_little();
}

int GC_collect_a_little(void)
{
    GC_init();
    bool more = lull_step();
    lull_gc_do_deferred_work();
    return more;
}

void *GC_call_with_alloc_lock(GC_fn_type function, void *data)
{
    GC_init();
    bool took = lock_unless_held();
    void *result = function(data);
    unlock_if(took);
    return result;
}
