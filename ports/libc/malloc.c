/* The malloc family of picolibc and newlib. It is one file, so that a program gets all of it or
 * none: the C library's own would link beside a part without a word, and misread our blocks. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include <errno.h>
#include <lull/internal/library.h>
#include <lull/internal/start.h>
#include <lull/malloc.h>
#include <lull/port.h>
#include <lull/stats.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#if !defined(__PICOLIBC__) && !defined(__NEWLIB__)
#error "Lull replaces the malloc of picolibc and newlib only"
#endif

/* Calls that the compiler itself emits come too late for link-time optimisation to see. */
#define KEPT_WHOLE __attribute__((used, noinline))
#define CALLER __builtin_return_address(0)

enum {
    LIBC_PAGE_SIZE = 4096,

    HEADROOM_SHARE = 16,
    LEAST_HEADROOM = 1024, /* it must be enough for a bank */
    MOST_HEADROOM = 16 * 1024,
    OWN_FRAMES = 128,
    HEADROOM_PAINT = 0xa5
};

/* Weak, so that a program which calls lull_init itself links without them. */
extern char __heap_start[] __attribute__((weak));
extern char __heap_end[] __attribute__((weak));
extern char lull_port_bss_end[] __attribute__((weak));

extern char lull_port_stack_low[] __attribute__((weak));

/* picolibc's malloc fills the heap from the bottom, so many programs outgrow their stack unharmed.
 * Lull puts small blocks at the top. So the top is left to the stack for as long as there is other
 * RAM. */
static struct {
    unsigned char *start; /* the guard lies there; NULL if the heap cannot have it back */
    struct lull_thread *thread;
} headroom;

static size_t headroom_for(size_t heap_size)
{
    size_t size = heap_size / HEADROOM_SHARE;
    if (size < LEAST_HEADROOM || (uintptr_t)lull_port_stack_low != (uintptr_t)__heap_end)
        return 0;
    return size < MOST_HEADROOM ? size : MOST_HEADROOM;
}

static bool is_painted(const volatile unsigned char *at)
{
    while ((uintptr_t)at < (uintptr_t)__heap_end && *at == HEADROOM_PAINT)
        at++;
    return (uintptr_t)at == (uintptr_t)__heap_end;
}

static bool take_headroom_back(size_t size, lull_status why, void *arg)
{
    (void)size;
    (void)why;
    (void)arg;
    uintptr_t saved = lull_port_mask(); /* only one thread may have it */
    unsigned char *start = headroom.start;
    headroom.start = NULL;
    lull_port_unmask(saved);

    if (!start || !is_painted(start + LULL_MOST_GUARD_BYTES))
        return false;
    if (headroom.thread)
        headroom.thread->stack_low = __heap_end;
    return lull_add_memory(start, (uintptr_t)__heap_end - (uintptr_t)start) == LULL_OK;
}

static void give_headroom(unsigned char *start)
{
    unsigned char *stack_low = start + LULL_MOST_GUARD_BYTES;
    lull_port_move_guard(start);
    headroom.thread = lull_thread_current();
    if (headroom.thread && headroom.thread->stack_low == __heap_end)
        headroom.thread->stack_low = stack_low;
    else
        headroom.thread = NULL;

    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (frame >= (uintptr_t)start && frame < (uintptr_t)__heap_end + OWN_FRAMES)
        return; /* the stack is there already */
    for (volatile unsigned char *at = stack_low; (uintptr_t)at < (uintptr_t)__heap_end; at++)
        *at = HEADROOM_PAINT;
    headroom.start = start;
}

/* picolibc's script begins the heap on top of any section that it does not name. */
static uintptr_t start_of_heap(void)
{
    uintptr_t start = (uintptr_t)__heap_start;
    uintptr_t statics_end = (uintptr_t)lull_port_bss_end;
    return statics_end - start < (uintptr_t)__heap_end - start ? statics_end : start;
}

__attribute__((weak)) lull_status lull_malloc_start(void)
{
    static const struct lull_config config = {.out_of_memory = take_headroom_back};
    uintptr_t start = (start_of_heap() + sizeof start - 1) & -sizeof start;
    size_t size = (uintptr_t)__heap_end - start;
    size_t spare = headroom_for(size);
    if (!spare)
        return lull_init((void *)start, size, NULL);

    size = (size - spare) & -sizeof start;
    headroom.start = NULL;
    lull_status status = lull_init((void *)start, size, &config);
    if (status == LULL_OK)
        give_headroom((unsigned char *)start + size);
    return status;
}

void lull_port_start_on_demand(void)
{
    lull_malloc_prepare();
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
    lull_port_check_guard();
    if (is_alignment(alignment))
        return or_no_memory(lull_malloc_for(caller, size, alignment));
    errno = EINVAL;
    return NULL;
}

void *lull_malloc_slowly(size_t size, const void *caller)
{
    return take_aligned(caller, 1, size);
}

/* A size of 0 frees, as it does in both C libraries. */
static void *resize_or_free(const void *caller, void *block, size_t size)
{
    lull_port_check_guard();
    if (size || !block)
        return or_no_memory(lull_malloc_resize(caller, block, size));
    lull_malloc_release(block);
    return NULL;
}

/* The plugin turns the program's calls into these. */

void *lull_own_malloc(size_t size)
{
    return or_no_memory(lull_own_malloc_quickly(size, CALLER));
}

void *lull_own_calloc(size_t count, size_t size)
{
    return or_no_memory(lull_own_malloc_quickly(product_or_most(count, size), CALLER));
}

void *lull_own_realloc(void *block, size_t size)
{
    if (!size && block)
        return resize_or_free(CALLER, block, size);
    lull_port_check_guard();
    lull_adopt(block);
    return or_no_memory(lull_own_malloc_resize(CALLER, block, size));
}

/* Parameters cannot have the names of both libraries' headers.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

KEPT_WHOLE void *malloc(size_t size)
{
    return lull_malloc_quickly(size, CALLER);
}

KEPT_WHOLE void *calloc(size_t count, size_t size)
{
    return lull_malloc_quickly(product_or_most(count, size), CALLER);
}

KEPT_WHOLE void *realloc(void *block, size_t size)
{
    return resize_or_free(CALLER, block, size);
}

KEPT_WHOLE void free(void *block)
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

/* It starts the layer, or the first malloc would seem to have kept what that takes. */
struct mallinfo mallinfo(void)
{
    struct lull_stats stats;
    lull_malloc_prepare();
    if (lull_get_stats(&stats) != LULL_OK)
        return (struct mallinfo){0};
    return (struct mallinfo){.arena = stats.used + stats.free,
                             .usmblks = stats.peak_used,
                             .uordblks = stats.used,
                             .fordblks = stats.free};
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

KEPT_WHOLE void *_malloc_r(REENT, size_t size)
{
    return lull_malloc_quickly(size, CALLER);
}

KEPT_WHOLE void *_calloc_r(REENT, size_t count, size_t size)
{
    return lull_malloc_quickly(product_or_most(count, size), CALLER);
}

KEPT_WHOLE void *_realloc_r(REENT, void *block, size_t size)
{
    return resize_or_free(CALLER, block, size);
}

KEPT_WHOLE void _free_r(REENT, void *block)
{
    lull_malloc_release(block);
}

KEPT_WHOLE void *_memalign_r(REENT, size_t alignment, size_t size)
{
    return take_aligned(CALLER, alignment, size);
}

KEPT_WHOLE void *_valloc_r(REENT, size_t size)
{
    return take_aligned(CALLER, LIBC_PAGE_SIZE, size);
}

KEPT_WHOLE void *_pvalloc_r(REENT, size_t size)
{
    return take_aligned(CALLER, LIBC_PAGE_SIZE, whole_pages(size));
}

KEPT_WHOLE size_t _malloc_usable_size_r(REENT, void *block)
{
    return lull_malloc_size(block);
}

KEPT_WHOLE struct mallinfo _mallinfo_r(REENT)
{
    return mallinfo();
}

KEPT_WHOLE void _malloc_stats_r(REENT)
{
    malloc_stats();
}

KEPT_WHOLE int _mallopt_r(REENT, int parameter, int value)
{
    return mallopt(parameter, value);
}

KEPT_WHOLE int _malloc_trim_r(REENT, size_t pad)
{
    return malloc_trim(pad);
}
#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
