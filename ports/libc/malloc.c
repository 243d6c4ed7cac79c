/* The malloc family of picolibc and newlib. It is one file, so that a program gets all of it or
 * none: the C library's own would link beside a part without a word, and misread our blocks. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include <errno.h>
#include <lull/malloc.h>
#include <lull/stats.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#if !defined(__PICOLIBC__) && !defined(__NEWLIB__)
#error "Lull replaces the malloc of picolibc and newlib only"
#endif

/* Calls that the compiler itself emits come too late for link-time optimisation to see. */
#define ENTRY __attribute__((used, noinline))
#define CALLER __builtin_return_address(0)

enum {
    LIBC_PAGE_SIZE = 4096
};

/* Weak, so that a program which calls lull_init itself links without them. */
extern char __heap_start[] __attribute__((weak));
extern char __heap_end[] __attribute__((weak));

__attribute__((weak)) lull_status lull_malloc_start(void)
{
    uintptr_t start = ((uintptr_t)__heap_start + sizeof start - 1) & -sizeof start;
    return lull_init((void *)start, (uintptr_t)__heap_end - start, NULL);
}

static void *or_no_memory(void *block)
{
    if (!block)
        errno = ENOMEM;
    return block;
}

static size_t product_or_most(size_t count, size_t size)
{
    size_t product;
    return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

static size_t whole_pages(size_t size)
{
    return product_or_most(size / LIBC_PAGE_SIZE + (size % LIBC_PAGE_SIZE != 0), LIBC_PAGE_SIZE);
}

static bool is_alignment(size_t alignment)
{
    return alignment && !(alignment & (alignment - 1));
}

static void *take_aligned(const void *caller, size_t alignment, size_t size)
{
    if (is_alignment(alignment))
        return or_no_memory(lull_malloc_for(caller, size, alignment));
    errno = EINVAL;
    return NULL;
}

/* A size of 0 frees, as it does in both C libraries. */
static void *resize_or_free(const void *caller, void *block, size_t size)
{
    if (size || !block)
        return or_no_memory(lull_malloc_resize(caller, block, size));
    lull_malloc_release(block);
    return NULL;
}

/* Parameters cannot have the names of both libraries' headers.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

ENTRY void *malloc(size_t size)
{
    return take_aligned(CALLER, 1, size);
}

ENTRY void *calloc(size_t count, size_t size)
{
    return take_aligned(CALLER, 1, product_or_most(count, size));
}

ENTRY void *realloc(void *block, size_t size)
{
    return resize_or_free(CALLER, block, size);
}

ENTRY void free(void *block)
{
    lull_malloc_release(block);
}

void cfree(void *block)
{
    lull_malloc_release(block);
}

void *memalign(size_t alignment, size_t size)
{
    return take_aligned(CALLER, alignment, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return take_aligned(CALLER, alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_alignment(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *block = lull_malloc_for(CALLER, size, alignment);
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

void *valloc(size_t size)
{
    return take_aligned(CALLER, LIBC_PAGE_SIZE, size);
}

void *pvalloc(size_t size)
{
    return take_aligned(CALLER, LIBC_PAGE_SIZE, whole_pages(size));
}

size_t malloc_usable_size(void *block)
{
    return lull_malloc_size(block);
}

struct mallinfo mallinfo(void)
{
    struct lull_stats stats;
    if (lull_get_stats(&stats) != LULL_OK)
        return (struct mallinfo){0};
    return (struct mallinfo){
        .arena = stats.used + stats.free, .uordblks = stats.used, .fordblks = stats.free};
}

void malloc_stats(void)
{
    struct mallinfo info = mallinfo();
    (void)fprintf(stderr, "heap: %lu bytes, %lu in use\n", (unsigned long)info.arena,
                  (unsigned long)info.uordblks);
}

/* There is nothing to tune, and nobody to give memory back to. Both say so. */

int mallopt(int parameter, int value)
{
    (void)parameter;
    (void)value;
    return 0;
}

int malloc_trim(size_t pad)
{
    (void)pad;
    return 0;
}

/* Inside newlib, calls go to these. The first argument is the running thread's, as errno is. */
#ifndef __PICOLIBC__
#define REENT __attribute__((unused)) struct _reent *reent

void *_malloc_r(REENT, size_t size)
{
    return take_aligned(CALLER, 1, size);
}

void *_calloc_r(REENT, size_t count, size_t size)
{
    return take_aligned(CALLER, 1, product_or_most(count, size));
}

void *_realloc_r(REENT, void *block, size_t size)
{
    return resize_or_free(CALLER, block, size);
}

void _free_r(REENT, void *block)
{
    lull_malloc_release(block);
}

void *_memalign_r(REENT, size_t alignment, size_t size)
{
    return take_aligned(CALLER, alignment, size);
}

void *_valloc_r(REENT, size_t size)
{
    return take_aligned(CALLER, LIBC_PAGE_SIZE, size);
}

void *_pvalloc_r(REENT, size_t size)
{
    return take_aligned(CALLER, LIBC_PAGE_SIZE, whole_pages(size));
}

size_t _malloc_usable_size_r(REENT, void *block)
{
    return lull_malloc_size(block);
}

struct mallinfo _mallinfo_r(REENT)
{
    return mallinfo();
}

void _malloc_stats_r(REENT)
{
    malloc_stats();
}

int _mallopt_r(REENT, int parameter, int value)
{
    return mallopt(parameter, value);
}

int _malloc_trim_r(REENT, size_t pad)
{
    return malloc_trim(pad);
}
#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
