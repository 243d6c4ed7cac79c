/* The C library's malloc and free, which take what memory they like. */
#ifndef BENCH_ADAPTER_H
#define BENCH_ADAPTER_H

#include <stdlib.h>
#include <string.h>

#define HEAP_COLLECTS false

/* Quicker than calloc, which passes by the thread's cache. The empty statement stops the compiler
 * from turning this back into calloc. */
static inline void *heap_alloc_zeroed(size_t size)
{
    void *object = malloc(size);
    __asm__("" : "+r"(object));
    return object ? memset(object, 0, size) : NULL;
}

#define heap_open(size, wanted) true
#define heap_alloc(size) malloc(size)
#define heap_alloc_data(size) malloc(size)
#define heap_alloc_guarded(count) calloc(count, sizeof(void *))
#define heap_store(slot, pointer) ((slot) = (pointer))
#define heap_free(object) free(object)
#define heap_collect() ((void)0)
#define heap_idle() ((void)0)
#define heap_free_now(object) free(object)
#define heap_realloc(object, size) realloc(object, size)
#define heap_alloc_page() aligned_alloc(4096, 4096)
#define heap_free_page(page) free(page)

#endif
