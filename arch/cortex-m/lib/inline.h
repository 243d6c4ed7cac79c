/* What the core may assume of Cortex-M; see <lull/cpu.h>. */
#ifndef LULL_CORTEX_M_INLINE_H
#define LULL_CORTEX_M_INLINE_H

#define LULL_CPU_ENTERS 1

/* For code in a thread. Without privilege, cpsid does nothing. */
__attribute__((always_inline)) static inline int lull_is_privileged(void)
{
    unsigned control;
    __asm__ volatile("mrs %0, control" : "=r"(control));
    return !(control & 1);
}
#define LULL_CPU_MASK_WORKS() lull_is_privileged()

/* CLZ and RBIT come with Thumb-2, which the M0, M0+ and M23 lack. */
#if __ARM_ARCH_ISA_THUMB >= 2
#define LULL_CPU_HAS_BIT_SCAN 1
#endif

#ifdef __ARM_FEATURE_IDIV
#define LULL_CPU_HAS_DIVIDE 1
#endif

#endif
