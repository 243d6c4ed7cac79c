/* The register through which a thread finds its thread-local block. */
#ifndef LULL_BARE_THREAD_POINTER_H
#define LULL_BARE_THREAD_POINTER_H

#include <stdint.h>

/* Where it is defined, thread_local_block gives an address inside that block. Cortex-M has no such
 * register, and its C library keeps the address in a static. */
#if defined(__riscv)
#define LULL_HAS_THREAD_POINTER
static inline uintptr_t thread_local_block(void)
{
    uintptr_t tp;
    __asm__ volatile("mv %0, tp" : "=r"(tp));
    return tp;
}
#elif defined(__aarch64__)
#define LULL_HAS_THREAD_POINTER
/* The variables follow a control block of two words, which picolibc does not allocate. */
static inline uintptr_t thread_local_block(void)
{
    uintptr_t tp;
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(tp));
    return tp + 16;
}
#elif defined(__arm__) && (!defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M')
#define LULL_HAS_THREAD_POINTER
/* As on AArch64. */
static inline uintptr_t thread_local_block(void)
{
    uintptr_t tp;
    __asm__ volatile("mrc p15, 0, %0, c13, c0, 3" : "=r"(tp));
    return tp + 8;
}
#elif defined(__x86_64__)
#define LULL_HAS_THREAD_POINTER
/* The base of fs, from its model-specific register: %fs:0 faults in a program that has no block. */
static inline uintptr_t thread_local_block(void)
{
    uint32_t cs;
    uint32_t low = 0;
    uint32_t high = 0;
    __asm__("mov %%cs, %0" : "=r"(cs));
    if (!(cs & 3))
        __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(0xC0000100));
    return (uintptr_t)high << 32 | low;
}
#endif

#endif
