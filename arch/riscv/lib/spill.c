/* The callee-saved registers of the RISC-V psABI: s0 to s11, and under a hard-float ABI fs0 to
 * fs11. The linker refuses to mix float ABIs, so the library's is the program's. Also gp and tp,
 * which are the platform's, and what a lazy switch leaves in f0 to f31. */
#include "fpu.h"
#include "inline.h"
#include <lull/cpu.h>

#define SPILL_0_TO_11 "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11"
#define SPILL_12_TO_31 \
    "12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31"

#ifdef LULL_CPU_SWITCHES_LAZILY
size_t lull_cpu_visit_lazy(void (*visit)(void *arg, uintptr_t value), void *arg)
{
    uintptr_t state;
    __asm__ volatile(LULL_FLOAT_STATE("%0") : "=r"(state));
    if (state)
        return 0;

    _Alignas(8) uintptr_t words[32 * LULL_FLOAT_BYTES / sizeof(uintptr_t)];
    uintptr_t stored;
    /* clang-format off */
    __asm__ volatile("    mv t3, %2\n"
                     LULL_FLOAT_BORROW("f", SPILL_0_TO_11 ", " SPILL_12_TO_31)
                     "    mv %0, t2"
                     : "=r"(stored), "=m"(words)
                     : "r"(words)
                     : "t0", "t1", "t2", "t3");
    /* clang-format on */
    const size_t count = stored ? sizeof words / sizeof words[0] : 0;
    for (volatile uintptr_t *at = words; at < words + count; at++) {
        uintptr_t value = *at;
        if (value) {
            *at = 0; /* stale words would keep garbage alive */
            visit(arg, value);
        }
    }
    return count;
}
#endif

/* After the s registers come ra, gp, tp and one word of padding. */
#define SPILL_SLOT(n) LULL_RISCV_WORD " * (" LULL_RISCV_SAVED_COUNT " + " #n ")"

/* `body` preserves these registers, so only those that are changed here are popped. */
/* clang-format off */
__asm__(LULL_ASM_BEGIN(lull_cpu_spill)
        "    addi sp, sp, -" SPILL_SLOT(4) "\n"
        "    .irp n, " LULL_RISCV_SAVED "\n"
        "    " LULL_RISCV_STORE " s\\n, \\n * " LULL_RISCV_WORD "(sp)\n"
        "    .endr\n"
        "    " LULL_RISCV_STORE " ra, " SPILL_SLOT(0) "(sp)\n"
        "    " LULL_RISCV_STORE " gp, " SPILL_SLOT(1) "(sp)\n"
        "    " LULL_RISCV_STORE " tp, " SPILL_SLOT(2) "(sp)\n"
        /* A stale word in the padding would keep garbage alive. */
        "    " LULL_RISCV_STORE " zero, " SPILL_SLOT(3) "(sp)\n"
        "    mv s0, sp\n"
#ifndef __riscv_float_abi_soft
        "    addi sp, sp, -12 * " LULL_TEXT_OF(LULL_FLOAT_BYTES) "\n"
        "    mv t3, sp\n"
        LULL_FLOAT_BORROW("fs", SPILL_0_TO_11)
        "    bnez t2, 1f\n"
        "    mv sp, s0\n"
#endif
        "1:  mv t1, a0\n"
        "    mv a0, a1\n"
        "    mv a1, sp\n"
        "    jalr t1\n"
        "    mv sp, s0\n"
        "    " LULL_RISCV_LOAD " s0, 0(sp)\n"
        "    " LULL_RISCV_LOAD " ra, " SPILL_SLOT(0) "(sp)\n"
        "    addi sp, sp, " SPILL_SLOT(4) "\n"
        "    ret\n"
        LULL_ASM_END(lull_cpu_spill));
/* clang-format on */
