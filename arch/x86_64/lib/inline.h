/* What the core may assume of x86-64; see <lull/cpu.h>. */
#ifndef LULL_X86_64_INLINE_H
#define LULL_X86_64_INLINE_H

#define LULL_CPU_ENTERS 1
#define LULL_CPU_HAS_BIT_SCAN 1
#define LULL_CPU_HAS_DIVIDE 1
#define LULL_CPU_PREFETCH_DEPTH 32

/* Whatever -mabi says. */
#define LULL_CPU_CONVENTION __attribute__((sysv_abi))
#ifdef _WIN32
#define LULL_CPU_ENTER_CONVENTION
#endif

/* cli needs a ring no higher than the I/O privilege level. A Linux process has another port. */
#if !defined(__linux__) || !__STDC_HOSTED__
static inline int lull_may_clear_interrupt_flag(void)
{
    unsigned long long flags;
    unsigned short segment;
    __asm__ volatile("lea -128(%%rsp), %%rsp; pushfq; pop %0; lea 128(%%rsp), %%rsp; mov %%cs, %1"
                     : "=r"(flags), "=r"(segment));
    return (segment & 3U) <= (flags >> 12 & 3);
}
#define LULL_CPU_MASK_WORKS() lull_may_clear_interrupt_flag()
#define LULL_CPU_SWITCHES_LAZILY 1
#endif

/* The compiler's own prefetch only reads, unless it is told of a newer CPU than the first. */
#define LULL_CPU_CLAIM_LINE(address) __asm__ volatile("prefetchw (%0)" : : "r"(address))

/* Position-independent code would otherwise reach functions through a global offset table. */
#if defined(__PIE__) && !__STDC_HOSTED__
#pragma GCC visibility push(hidden)
#endif

#endif
