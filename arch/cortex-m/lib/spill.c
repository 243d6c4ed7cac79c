/* The callee-saved registers of the AAPCS: r4-r11 and s16-s31. */
#include "thumb.h"
#include <lull/cpu.h>

/* clang-format off */
/* r1 keeps the stack aligned for the call. */
#if __ARM_ARCH_ISA_THUMB >= 2
#define SPILL_R5_TO_R11 "    push {r1, r5-r11}\n"
#define SPILL_SKIP_ON_BASELINE ""
#define SPILL_LOAD_FPCCR "    ldr r2, [r2, #0xEF34 - 0xED88]\n"
#else
#define SPILL_R5_TO_R11       \
    "    push {r1, r5-r7}\n"  \
    "    mov r2, r8\n"        \
    "    mov r3, r9\n"        \
    "    push {r2, r3}\n"     \
    "    mov r2, r10\n"       \
    "    mov r3, r11\n"       \
    "    push {r2, r3}\n"
/* The M0's code runs on any Cortex-M. Where bit 16 of CPUID is clear, CPACR reads as anything. */
#define SPILL_SKIP_ON_BASELINE      \
    "    ldr r2, =0xE000ED00\n"     \
    "    ldr r3, [r2]\n"            \
    "    lsls r3, r3, #15\n"        \
    "    bpl 2f\n"
#define SPILL_LOAD_FPCCR "    ldr r2, =0xE000EF34\n    ldr r2, [r2]\n"
#endif

#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
#define SPILL_FLOATS "    vpush {s16-s31}\n"
#else
/* A soft-float library links into a softfp program, so ask the CPU whether this thread may have
 * values there. To push regardless would fault, or give the thread a floating-point context that
 * its kernel cannot switch. CONTROL.FPCA tells, but only while FPCCR.ASPEN is set, and some kernels
 * clear that. Then it is enough that CPACR has the unit on. */
#define SPILL_FLOATS                                   \
    "    mrs r3, control\n"                            \
    "    lsls r3, r3, #30\n"                           \
    "    bcs 1f\n" /* FPCA */                          \
    "    lsls r3, r3, #1\n"                            \
    "    bmi 2f\n" /* too unprivileged to read more */ \
    SPILL_SKIP_ON_BASELINE                             \
    "    ldr r2, =0xE000ED88\n"                        \
    "    ldr r3, [r2]\n"                               \
    SPILL_LOAD_FPCCR                                   \
    "    lsls r3, r3, #11\n"                           \
    "    bics r3, r2\n" /* CP10 and not ASPEN */       \
    "    bpl 2f\n"                                     \
    "1:  .inst.w 0xED2D8A10\n" /* vpush {s16-s31} */   \
    "2:\n"
#endif

/* `body` preserves these registers, so only r4 is popped. A platform's r9 it may change. */
LULL_NAKED void lull_cpu_spill(LULL_IN_REGISTER void (*body)(void *arg, const void *sp),
                               LULL_IN_REGISTER void *arg)
{
    __asm__(".syntax unified\n"
            "    push {r4, lr}\n"
            "    mov r4, sp\n"
            SPILL_R5_TO_R11
            SPILL_FLOATS
            "    mov r2, r0\n"
            "    mov r0, r1\n"
            "    mov r1, sp\n"
            "    blx r2\n"
            "    mov sp, r4\n"
            "    pop {r4, pc}\n"
            "    .ltorg\n");
}
/* clang-format on */
