/* The roots that no linker script can give: the C library's heap, and the thread pointer. */
#include "thread_pointer.h"
#include <lull/internal/start.h>

/* All are weak, so that none links the C library's malloc. The first is picolibc's and
 * newlib-nano's name for where its heap begins, and the second is newlib's. */
extern const uintptr_t nano_heap_start __asm__("__malloc_sbrk_start") __attribute__((weak));
extern const uintptr_t newlib_heap_start __asm__("__malloc_sbrk_base") __attribute__((weak));
void *newlib_sbrk(ptrdiff_t more) __asm__("_sbrk") __attribute__((weak));
void *picolibc_sbrk(ptrdiff_t more) __asm__("sbrk") __attribute__((weak));

/* Position-independent code can name a weak symbol only through a global offset table. */
#ifdef __PIC__
#define FIXED const volatile
#else
#define FIXED const
#endif
static const uintptr_t *FIXED heap_starts[] = {&nano_heap_start, &newlib_heap_start};
static void *(*FIXED sbrks[])(ptrdiff_t more) = {newlib_sbrk, picolibc_sbrk};

void lull_port_find_roots(uintptr_t libc_heap[2])
{
#ifdef LULL_HAS_THREAD_POINTER
    static volatile uintptr_t scanned_with_the_statics;
    scanned_with_the_statics = thread_local_block();
    (void)scanned_with_the_statics;
#endif
    lull_port_check_guard();

    /* One malloc is linked at most. Before its first call, the start is 0 or -1. */
    const uintptr_t *start =
        (const uintptr_t *)((uintptr_t)heap_starts[0] | (uintptr_t)heap_starts[1]);
    void *(*move_break)(ptrdiff_t more) = sbrks[0] ? sbrks[0] : sbrks[1];
    if (!start || !move_break || !*start)
        return;

    /* Some refuse a caller whose stack lies below the heap. Then the last answer stands. */
    uintptr_t end = (uintptr_t)move_break(0);
    if (end + 1 > *start) {
        libc_heap[0] = *start;
        libc_heap[1] = end;
    }
}
