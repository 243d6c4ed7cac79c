/* The way into the library that leaves no stale word on the stack; see <lull/cpu.h>. */
#include "inline.h"
#include <lull/cpu.h>

/* The stack pointer stays aligned, and the zeros go below it, where a trap does them no harm. */
/* clang-format off */
__asm__(LULL_ASM_BEGIN(lull_cpu_enter)
        "    addi sp, sp, -4 * " LULL_RISCV_WORD "\n"
        "    " LULL_RISCV_STORE " a1, 0(sp)\n"
        "    " LULL_RISCV_STORE " a2, " LULL_RISCV_WORD "(sp)\n"
        "    " LULL_RISCV_STORE " a3, 2 * " LULL_RISCV_WORD "(sp)\n"
        "    " LULL_RISCV_STORE " ra, 3 * " LULL_RISCV_WORD "(sp)\n"
        "    mv a1, sp\n"
        "    call lull_cpu_spill\n"
        "    " LULL_RISCV_LOAD " a0, 0(sp)\n"
        "    " LULL_RISCV_LOAD " a1, " LULL_RISCV_WORD "(sp)\n"
        "    " LULL_RISCV_LOAD " ra, 3 * " LULL_RISCV_WORD "(sp)\n"
        "    mv a2, sp\n"
        "1:  " LULL_RISCV_STORE " zero, 0(a2)\n"
        "    " LULL_RISCV_STORE " zero, " LULL_RISCV_WORD "(a2)\n"
        "    addi a2, a2, -2 * " LULL_RISCV_WORD "\n"
        "    addi a1, a1, -1\n"
        "    bgez a1, 1b\n"
        "    addi sp, sp, 4 * " LULL_RISCV_WORD "\n"
        "    ret\n"
        ".globl lull_cpu_enter_to_ask\n"
        ".set lull_cpu_enter_to_ask, lull_cpu_enter\n"
        LULL_ASM_END(lull_cpu_enter));
/* clang-format on */
