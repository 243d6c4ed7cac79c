/* The Boehm-Demers-Weiser collector. Its metadata lies outside the heap, and is not charged. */
#ifndef BENCH_ADAPTER_H
#define BENCH_ADAPTER_H

#include <gc.h>

#define HEAP_COLLECTS true

/* It gets the whole heap at once, as Lull does, and collects before it gives up. Under -k it grows
 * up to the size instead: given all at once, it would scatter its survivors and need far more. */
static inline bool heap_open(size_t size, const struct options *wanted)
{
    GC_INIT();
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_set_max_retries(2);
    GC_set_max_heap_size(size);
    if (GC_get_heap_size() > size)
        return false;
    if (!wanted->heap_kib && !GC_expand_hp((size - GC_get_heap_size()) & ~(size_t)4095))
        return false;
    if (wanted->short_pauses)
        GC_enable_incremental();
    return !wanted->short_pauses || GC_is_incremental_mode();
}

#define heap_alloc(size) GC_malloc(size)
#define heap_alloc_zeroed(size) GC_malloc(size)
#define heap_alloc_data(size) GC_malloc_atomic(size)
#define heap_alloc_guarded(count) GC_malloc((count) * sizeof(void *))
#define heap_store(slot, pointer) ((slot) = (pointer))
#define heap_free(object) ((void)0)
#define heap_collect() GC_gcollect()
#define heap_idle() ((void)0)
#define heap_free_now(object) GC_free(object)
#define heap_realloc(object, size) GC_realloc(object, size)
#define heap_alloc_page() GC_malloc_atomic(4096) /* GC_memalign would zero and scan it */
#define heap_free_page(page) GC_free(page)

#endif
