/* The callee-saved registers of AAPCS64: x19 to x29, and the low halves of v8 to v15. */
#include "inline.h"
#include <lull/cpu.h>

/* clang-format off */
#ifdef __ARM_NEON /* clang 14 defines __ARM_FP even with -mgeneral-regs-only */
#define SPILL_SKIP_IF_FP_TRAPS ""
#else
/* Nothing stops a program that uses floating point from linking a library built without it, and
 * its compiler parks pointers in d8 to d15. So ask the CPU whether those registers are in use.
 * This needs EL1 or above. With HCR_EL2.E2H set, cpacr_el1 names the control of EL2. */
#define SPILL_SKIP_IF_FP_TRAPS            \
    "    .arch_extension fp\n"            \
    "    mrs x9, CurrentEL\n"             \
    "    cmp x9, #(2 << 2)\n"             \
    "    b.lo 3f\n"                       \
    "    b.hi 1f\n"                       \
    "    mrs x9, hcr_el2\n"               \
    "    tbnz x9, #34, 3f\n" /* E2H */    \
    "    mrs x9, cptr_el2\n"              \
    "    b 2f\n"                          \
    "1:  mrs x9, cptr_el3\n"              \
    "2:  tbnz x9, #10, 5f\n" /* TFP */    \
    "    b 4f\n"                          \
    "3:  mrs x9, cpacr_el1\n"             \
    "    tbz x9, #20, 5f\n"  /* FPEN */   \
    "4:\n"
#endif

/* `body` preserves these registers, so only the frame record is popped. */
__asm__(LULL_ASM_BEGIN(lull_cpu_spill)
        "    stp x29, x30, [sp, #-16]!\n"
        "    mov x29, sp\n"
        "    stp x27, x28, [sp, #-16]!\n"
        "    stp x25, x26, [sp, #-16]!\n"
        "    stp x23, x24, [sp, #-16]!\n"
        "    stp x21, x22, [sp, #-16]!\n"
        "    stp x19, x20, [sp, #-16]!\n"
        SPILL_SKIP_IF_FP_TRAPS
        "    stp d14, d15, [sp, #-16]!\n"
        "    stp d12, d13, [sp, #-16]!\n"
        "    stp d10, d11, [sp, #-16]!\n"
        "    stp d8, d9, [sp, #-16]!\n"
        "5:  mov x9, x0\n"
        "    mov x0, x1\n"
        "    mov x1, sp\n"
        "    blr x9\n"
        "    mov sp, x29\n"
        "    ldp x29, x30, [sp], #16\n"
        "    ret\n"
        LULL_ASM_END(lull_cpu_spill));
/* clang-format on */
