/* What the core may assume of 32-bit x86; see <lull/cpu.h>. */
#ifndef LULL_I386_INLINE_H
#define LULL_I386_INLINE_H

#define LULL_CPU_ENTERS 1
#define LULL_CPU_HAS_BIT_SCAN 1
#define LULL_CPU_HAS_DIVIDE 1
#define LULL_CPU_PREFETCH_DEPTH 8

/* Whatever -mregparm and -mrtd say. */
#define LULL_CPU_CONVENTION __attribute__((cdecl, regparm(0)))

/* cli needs a ring no higher than the I/O privilege level. A Linux process has another port. */
#if !defined(__linux__) || !__STDC_HOSTED__
static inline int lull_may_clear_interrupt_flag(void)
{
    unsigned long flags;
    unsigned short segment;
    __asm__ volatile("pushfl; pop %0; mov %%cs, %1" : "=r"(flags), "=r"(segment));
    return (segment & 3U) <= (flags >> 12 & 3);
}
#define LULL_CPU_MASK_WORKS() lull_may_clear_interrupt_flag()
#define LULL_CPU_SWITCHES_LAZILY 1
#endif

#endif
