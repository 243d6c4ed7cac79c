/* Starting, growing and collecting. */
#include "boehm.h"
#include <lull/roots.h>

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
    if (memory && lull_add_memory(memory, size) == LULL_OK)
        return true;
    if (memory)
        lull_gc_unmap(memory, size);
    return false;
}

/* Banks are few, so the heap grows by half if it can, and else by as much of that as it gets. */
static bool grow_heap(size_t needed)
{
    if (!lull_gc.grows || needed > SIZE_MAX / 2 || needed / GRANULE_BYTES > UINT32_MAX / 2)
        return false;
    size_t least = needed + needed / 16 + LEAST_BANK_BYTES; /* a bank holds its own tables */
    for (size_t size = GC_get_heap_size() / 2; size > least; size /= 2) {
        if (map_bank(size))
            return true;
    }
    return map_bank(least);
}

/* Threads run short together, and one new bank will do for them all. The count ends the retries of
 * a request that this bank cannot serve. Needs the lock. */
static bool has_just_grown(size_t size)
{
    static const struct bank *counted;
    static unsigned retries;
    const struct bank *last = lull_core->banks;
    while (last->next)
        last = last->next;
    retries = last == counted ? retries + 1 : 0;
    counted = last;
    return retries < MOST_THREADS && granule_of(size) < last->low - last->floor;
}

static bool grow_when_exhausted(size_t size, lull_status why, void *arg)
{
    (void)why;
    (void)arg;
    lock_among_cpus();
    bool grown = (SEVERAL_CPUS && has_just_grown(size)) || grow_heap(size);
    unlock_among_cpus();
    return grown;
}

/* A program reads a link without telling anyone, so no thread may run before they are broken. */
static void settle_at_once(struct extension *self)
{
    (void)self;
    if (lull_gc.settle_deaths)
        (*lull_gc.settle_deaths)();
}

static void follow_cycle(struct lull_observer *observer, const struct lull_event *event)
{
    (void)observer;
    if (event->kind == LULL_MARKING_BEGINS) {
        lull_gc.allocated_before_cycle = GC_get_total_bytes();
    } else if (event->kind == LULL_CYCLE_ENDS) { /* the next may begin before any allocation */
        lull_gc.cramped = lull_core->pacing.headroom < lull_core->capacity / 2;
        lull_gc.attention = true;
    }
}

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
    static struct lull_observer observer = {.notify = follow_cycle};
    static struct extension extension = {.rank = RANK_ROOTS, .marked = settle_at_once};
    static SHARED bool has_run;
    bool ran_before = has_run;
    compiler_fence(); /* or another thread's first call, in between, would look like a restart */
    if (lull_gc.layer.active)
        return;
    if (ran_before) /* its finalizers and links lie in the old heap */
        lull_port_panic("gc.h cannot be used again after lull_shutdown");
    if (!lull_core && start_own_heap() != LULL_OK)
        lull_port_panic("GC_INIT could map no heap; call lull_init first");
    lull_add_observer(&observer);
    lull_lock();
    if (!lull_gc.layer.active) {
        lull_extend(&extension);
        lull_gc.layer.name = "gc.h";
        lull_add_layer(&lull_gc.layer);
        compiler_fence();
        has_run = true;
    }
    lull_unlock();
}

int GC_is_init_called(void)
{
    return lull_gc.layer.active;
}

/* Growing only when a cycle frees nothing would have a nearly full heap collected over and over. */
void lull_gc_attend(void)
{
    lock_among_cpus();
    lull_gc.attention = false;
    if (lull_gc.cramped) {
        lull_gc.cramped = false;
        grow_heap(0);
    }
    unlock_among_cpus();
    if (lull_gc.finalize)
        (*lull_gc.finalize)();
}

int GC_expand_hp(size_t size)
{
    GC_init();
    return grow_heap(size);
}

void GC_set_max_heap_size(GC_word size)
{
    lull_gc.most_heap = size;
}

void GC_gcollect(void)
{
    GC_init();
    lull_collect();
    lull_gc_attend();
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
    if (!lull_core)
        return false;
    lock_among_cpus();
    bool disabled = lull_core->inhibitions;
    unlock_among_cpus();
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
    lull_gc_attend();
    return more;
}

void *GC_call_with_alloc_lock(GC_fn_type function, void *data)
{
    GC_init();
    lull_lock();
    void *result = function(data);
    lull_unlock();
    return result;
}

/* The caller cannot be told, and going on without a root would free live objects. */
void GC_add_roots(void *start, void *end)
{
    GC_init();
    if ((word)end > (word)start && lull_add_root_range(start, (word)end - (word)start) != LULL_OK)
        lull_port_panic("GC_add_roots could not add the range");
}

/* Roots are removed by their start, which names the latest with it. */
static bool is_latest_at_its_start(const struct root *root)
{
    const struct root *latest = lull_core->roots;
    while (latest->start != root->start)
        latest = latest->next;
    return latest == root;
}

void GC_remove_roots(void *start, void *end)
{
    GC_init();
    lull_lock();
    for (struct root *root = lull_core->roots, *next; root; root = next) {
        next = root->next;
        if (root->start >= (word)start && root->end <= (word)end && is_latest_at_its_start(root))
            lull_remove_roots((const void *)root->start);
    }
    lull_unlock();
}
