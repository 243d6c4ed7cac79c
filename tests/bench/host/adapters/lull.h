/* Lull, with all of its metadata inside the region. */
#ifndef BENCH_ADAPTER_H
#define BENCH_ADAPTER_H

#include <lull/heap.h>
#include <lull/port.h>
#include <sys/mman.h>

#define HEAP_COLLECTS true
#define HEAP_CLOCK lull_port_clock

/* The same in each run, so that the same numbers look like pointers and a figure repeats. It is as
 * high as Linux would choose, which Valgrind would not. */
#define HEAP_PLACE ((void *)(uintptr_t)0x7a5c7e100000)

static inline bool heap_open(size_t size, const struct options *wanted)
{
    const struct lull_config config = {.mark_stack_entries = wanted->mark_stack,
                                       .strict = wanted->short_pauses};
    void *region =
        mmap(HEAP_PLACE, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return region != MAP_FAILED && lull_init(region, size, &config) == LULL_OK;
}

#define heap_alloc(size) lull_alloc(size)
#define heap_alloc_zeroed(size) lull_alloc(size)
#define heap_alloc_data(size) lull_alloc_data(size)
#define heap_alloc_guarded(count) lull_new_array(&lull_ref_type, count)
#define heap_store(slot, pointer) LULL_STORE(slot, pointer)
#define heap_free(object) ((void)0)
#define heap_collect() lull_collect()
#define heap_idle() lull_idle(NULL, NULL)
#define heap_free_now(object) lull_free(object)
#define heap_realloc(object, size) lull_realloc(object, size)
#define heap_alloc_page() lull_alloc_pages(1, 0, NULL)
#define heap_free_page(page) lull_free_pages(page, 1)

#endif
