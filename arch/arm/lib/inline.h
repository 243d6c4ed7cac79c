/* What the core may assume of ARMv7-A and -R, and of later ones in 32-bit state; see <lull/cpu.h>.
 * The assembly in this folder serves both the ARM and the Thumb instruction set. */
#ifndef LULL_ARM_INLINE_H
#define LULL_ARM_INLINE_H

#define LULL_CPU_ENTERS 1
#define LULL_CPU_HAS_BIT_SCAN 1
#define LULL_CPU_SWITCHES_LAZILY 1

#ifdef __ARM_FEATURE_IDIV
#define LULL_CPU_HAS_DIVIDE 1
#endif

#define LULL_ARM_MODE 0x1F
#define LULL_ARM_USER_MODE 0x10

__attribute__((always_inline)) static inline unsigned lull_arm_status(void)
{
    unsigned status;
    __asm__ volatile("mrs %0, cpsr" : "=r"(status));
    return status;
}

/* In user mode, cpsid does nothing. */
__attribute__((always_inline)) static inline int lull_arm_is_privileged(void)
{
    return (lull_arm_status() & LULL_ARM_MODE) != LULL_ARM_USER_MODE;
}

/* A Linux process has another port. */
#if !defined(__linux__) || !__STDC_HOSTED__
#define LULL_CPU_MASK_WORKS() lull_arm_is_privileged()
#endif

#endif
