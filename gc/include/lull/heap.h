/* Choosing where an object lies: alignment, named heaps, and raw pages.
 *
 * A named heap takes whole pages from the pool and gives empty ones back. The default heap, NULL,
 * lives in whatever the others leave. All heaps are traced as one graph.
 *
 * lull_page_size never waits for Lull's lock; the other calls may. */
#ifndef LULL_HEAP_H
#define LULL_HEAP_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LULL_MAX_HEAPS 30

struct lull_heap;

struct lull_heap_config {
    const char *name; /* kept, not copied */
    size_t quota;     /* most bytes of pages it may hold; 0: no limit */
    const void *bank; /* an address in the only bank it may use; NULL: any */
};

/* A heap lasts until lull_shutdown. Thread; costs one allocation.
 * Fails with LULL_BAD_ARGUMENT, _NOT_IN_HEAP or _TOO_MANY_HEAPS. */
struct lull_heap *lull_heap_create(const struct lull_heap_config *config);

/* Like their namesakes in <lull.h>, in a given heap (NULL: the default one) and aligned to a power
 * of two (0: the usual). Whole pages on a page's border take no more than that, as with
 * no_spare_byte. They also fail with LULL_OVER_QUOTA or _BAD_ALIGNMENT. */
void *lull_heap_alloc(struct lull_heap *heap, size_t size, size_t alignment);
void *lull_heap_alloc_data(struct lull_heap *heap, size_t size, size_t alignment);
void *lull_heap_new(struct lull_heap *heap, const struct lull_type *type, size_t count,
                    size_t alignment);

/* Like lull_alloc and lull_alloc_data, but only lull_free ends the object, and the plain one keeps
 * alive what it points to. Idle or any thread, attached or not; both may free it too. */
void *lull_alloc_uncollectable(size_t size);
void *lull_alloc_uncollectable_data(size_t size);

/* The page size, or 0 before lull_init. Anywhere. */
size_t lull_page_size(void);

/* A run of pages, not zeroed, that Lull neither reads, writes nor reclaims until it is given back.
 * `alignment` is a power of two (0: a page); `bank` is as in struct lull_heap_config.
 * Thread; costs and fails as allocation does. */
void *lull_alloc_pages(size_t count, size_t alignment, const void *bank);

/* Gives back a run, or any part of one. Thread; a few instructions for each page.
 * Fails with LULL_NOT_IN_HEAP, _NOT_ALLOCATED or _BAD_SIZE. */
lull_status lull_free_pages(void *pages, size_t count);

#ifdef __cplusplus
}
#endif
#endif
