/* The callee-saved registers of the RISC-V psABI: s0 to s11, and under a hard-float ABI fs0 to
 * fs11. The linker refuses to mix float ABIs, so the library's is the program's. */
#include "inline.h"
#include <lull/cpu.h>

/* clang-format off */
#ifdef __riscv_float_abi_single
#define SPILL_FLOAT_STORE "fsw fs\\n, 4 * \\n(sp)\n"
#define SPILL_FLOAT_SIZE "48"
#else
#define SPILL_FLOAT_STORE "fsd fs\\n, 8 * \\n(sp)\n"
#define SPILL_FLOAT_SIZE "96"
#endif

/* `body` preserves these registers, so only those that are changed here are popped. */
__asm__(LULL_ASM_BEGIN(lull_cpu_spill)
        "    addi sp, sp, -16 * " LULL_RISCV_WORD "\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\n"
        "    " LULL_RISCV_STORE " s\\n, \\n * " LULL_RISCV_WORD "(sp)\n"
        "    .endr\n"
        "    " LULL_RISCV_STORE " ra, 12 * " LULL_RISCV_WORD "(sp)\n"
        /* Stale words in the padding would keep garbage alive. */
        "    .irp n, 13, 14, 15\n"
        "    " LULL_RISCV_STORE " zero, \\n * " LULL_RISCV_WORD "(sp)\n"
        "    .endr\n"
        "    mv s0, sp\n"
#ifndef __riscv_float_abi_soft
        /* Many kernels use the toolchain's hard-float ABI but leave the unit off, and then these
         * stores would trap. Bits 13 and 14 are FS. */
        "    csrr t0, " LULL_RISCV_STATUS "\n"
        "    srli t0, t0, 13\n"
        "    andi t0, t0, 3\n"
        "    beqz t0, 1f\n"
        "    addi sp, sp, -" SPILL_FLOAT_SIZE "\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\n"
        SPILL_FLOAT_STORE
        "    .endr\n"
#endif
        "1:  mv t1, a0\n"
        "    mv a0, a1\n"
        "    mv a1, sp\n"
        "    jalr t1\n"
        "    mv sp, s0\n"
        "    " LULL_RISCV_LOAD " s0, 0(sp)\n"
        "    " LULL_RISCV_LOAD " ra, 12 * " LULL_RISCV_WORD "(sp)\n"
        "    addi sp, sp, 16 * " LULL_RISCV_WORD "\n"
        "    ret\n"
        LULL_ASM_END(lull_cpu_spill));
/* clang-format on */
