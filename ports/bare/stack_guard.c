/* Notices a stack that has grown down into the bank beneath it. The guard is taken from the bank,
 * and not from the stack, which a program may paint to see how much it uses. */
#include <lull/internal/start.h>
#include <lull/port.h>

extern const char lull_port_stack_low[] __attribute__((weak));

/* A frame may leave a word of padding unwritten. The small plan has no flash for a second. */
#ifdef LULL_SMALL
#define GUARD_WORDS 1
#else
#define GUARD_WORDS 2
#endif
#define GUARD_BYTES (GUARD_WORDS * sizeof(uintptr_t))

/* What rounding a bank's size down may leave between it and the stack. */
#define MOST_SLACK 255

/* Position-independent code can name a weak symbol only through a global offset table. */
#ifdef __PIC__
static const char *const volatile guarded_stack = lull_port_stack_low;
#else
static const char *const guarded_stack = lull_port_stack_low;
#endif

/* Each word holds the address of the first. */
static volatile uintptr_t *guard;

__attribute__((always_inline)) static inline size_t place_guard(void *base, size_t size)
{
    size = (size - GUARD_BYTES) & -sizeof(uintptr_t);
    volatile uintptr_t *words = (uintptr_t *)((uintptr_t)base + size);
    words[0] = (uintptr_t)words;
    if (GUARD_WORDS > 1)
        words[1] = (uintptr_t)words;
    guard = words;
    return size;
}

__attribute__((always_inline)) static inline size_t guard_if_beneath_stack(void *base, size_t size)
{
    uintptr_t slack = (uintptr_t)guarded_stack - (uintptr_t)base - size;
    return slack <= MOST_SLACK && size >= GUARD_BYTES ? place_guard(base, size) : size;
}

size_t lull_port_guard_pool(void *base, size_t size)
{
    guard = NULL;
    return guard_if_beneath_stack(base, size);
}

size_t lull_port_guard_bank(void *base, size_t size)
{
    return guard_if_beneath_stack(base, size);
}

void lull_port_move_guard(void *base)
{
    place_guard(base, GUARD_BYTES);
}

void lull_port_check_guard(void)
{
    const volatile uintptr_t *words = guard;
    if (words &&
        (words[0] != (uintptr_t)words || (GUARD_WORDS > 1 && words[1] != (uintptr_t)words)))
        lull_port_panic("stack overflow");
}
