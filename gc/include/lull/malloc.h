/* Lull as the malloc of picolibc or newlib. Link lull-malloc, and the program needs no change; this
 * header is for choosing a policy and for the leak report. See docs/integrating.md.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_MALLOC_H
#define LULL_MALLOC_H

#include <lull.h>
#include <lull/sink.h>

#ifdef __cplusplus
extern "C" {
#endif

enum lull_malloc_policy {
    LULL_FREE_FREES,   /* and the collector picks up what was forgotten; the default */
    LULL_FREE_IGNORED, /* a block lasts for as long as anything points to it */
    LULL_REPORT_LEAKS  /* free frees, nothing is collected, and each block knows its caller */
};

/* Write this once in the program, outside any function. It is fixed when the program is linked,
 * since the C library may allocate before main. */
#define LULL_MALLOC_POLICY(policy)                   \
    enum lull_malloc_policy lull_malloc_policy(void) \
    {                                                \
        return (policy);                             \
    }                                                \
    struct lull_takes_the_semicolon
enum lull_malloc_policy lull_malloc_policy(void);

/* Writes a line for each block that was not freed and that nothing reaches, and returns how many
 * there are. They stay allocated. Thread; holds the heap threads off for a whole cycle.
 * Fails with LULL_BAD_CONFIG under another policy than LULL_REPORT_LEAKS, or as lull_collect does.
 */
size_t lull_print_leaks(const struct lull_sink *sink);

/* For wrappers such as operator new: a zeroed block that the report puts down to `caller`, or NULL.
 * `alignment` is a power of two, or 0 for malloc's. Thread or handler; fails as lull_alloc does. */
void *lull_malloc_for(const void *caller, size_t size, size_t alignment);

/* Does what the first allocation would do before it allocates. */
void lull_malloc_prepare(void);

/* malloc itself. The first calls the second, which sets errno, unless it has a block at hand. */
void *lull_malloc_quickly(size_t size, const void *caller);
void *lull_malloc_slowly(size_t size, const void *caller);

/* The rest of the family, less errno. A size of 0 is like any other. */
void *lull_malloc_resize(const void *caller, void *block, size_t size);
void lull_malloc_release(void *block);
size_t lull_malloc_size(const void *block);

/* Called by the first allocation or lull_add_memory, unless the program has called lull_init by
 * then. The default starts Lull on the RAM from __heap_start to __heap_end; a program may define
 * its own. */
lull_status lull_malloc_start(void);

#ifdef __cplusplus
}
#endif
#endif
