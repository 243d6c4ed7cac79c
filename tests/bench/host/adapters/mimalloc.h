/* mimalloc, called directly. It takes what memory it likes. */
#ifndef BENCH_ADAPTER_H
#define BENCH_ADAPTER_H

#include <mimalloc.h>

#define HEAP_COLLECTS false

#define heap_open(size, wanted) true
#define heap_alloc(size) mi_malloc(size)
#define heap_alloc_zeroed(size) mi_zalloc(size)
#define heap_alloc_data(size) mi_malloc(size)
#define heap_alloc_guarded(count) mi_calloc(count, sizeof(void *))
#define heap_store(slot, pointer) ((slot) = (pointer))
#define heap_free(object) mi_free(object)
#define heap_collect() ((void)0)
#define heap_idle() ((void)0)
#define heap_free_now(object) mi_free(object)
#define heap_realloc(object, size) mi_realloc(object, size)
#define heap_alloc_page() mi_malloc_aligned(4096, 4096)
#define heap_free_page(page) mi_free(page)

#endif
