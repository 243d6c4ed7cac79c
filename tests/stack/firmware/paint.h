/* How deep a call goes on Cortex-M, found by painting the stack before it. */
#ifndef TESTS_STACK_PAINT_H
#define TESTS_STACK_PAINT_H

#include <stddef.h>
#include <stdint.h>

#define PAINT 0x5aa55aa5
#define PAINTED_WORDS 1024

/* Calls `function` with two words as its arguments, from a known stack pointer. */
__attribute__((noinline)) static void *call_on_paint(void (*function)(void), uintptr_t a,
                                                     uintptr_t b, size_t *depth)
{
    volatile uint32_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    volatile uint32_t *word = top;
    while (word > top - PAINTED_WORDS)
        *--word = PAINT;

    void *result = ((void *(*)(uintptr_t, uintptr_t))function)(a, b);

    while (word < top && *word == PAINT)
        word++;
    *depth = (size_t)(top - word) * sizeof(*word);
    return result;
}

#endif
