/* Reads the floating-point registers under a hard-float ABI. Many kernels use that ABI, which is
 * the toolchain's default, with the unit off or with none at all. */
#ifndef LULL_RISCV_FPU_H
#define LULL_RISCV_FPU_H

#include "inline.h"

/* clang-format off */
#ifdef __riscv_float_abi_single
#define LULL_FLOAT_BYTES 4
#define LULL_FLOAT_STORE(name) "    fsw " name "\\n, 4 * \\n(t3)\n"
#define LULL_FLOAT_IN_MISA "0x20"
#else
#define LULL_FLOAT_BYTES 8
#define LULL_FLOAT_STORE(name) "    fsd " name "\\n, 8 * \\n(t3)\n"
#define LULL_FLOAT_IN_MISA "0x08"
#endif

#define LULL_FLOAT_STORE_EACH(name, numbers) \
    "    .irp n, " numbers "\n"              \
    LULL_FLOAT_STORE(name)                   \
    "    .endr\n"                            \
    "    li t2, 1\n"

#ifndef LULL_CPU_SWITCHES_LAZILY
/* In a process the unit is on. */
#define LULL_FLOAT_STATE(to) "    li " to ", 1\n"
#define LULL_FLOAT_BORROW LULL_FLOAT_STORE_EACH
#else
/* Sets a register to the field FS, which is 0 while the unit is off. */
#define LULL_FLOAT_STATE(to)                     \
    "    csrr " to ", " LULL_RISCV_STATUS "\n"   \
    "    srli " to ", " to ", 13\n"              \
    "    andi " to ", " to ", 3\n"

/* FS may be writable on a CPU with no unit. Machine mode can ask misa, unless that is 0. Supervisor
 * mode cannot, so it catches the trap. */
#ifdef LULL_RISCV_SUPERVISOR
#define LULL_FLOAT_IF_PRESENT(text) \
    "    lla t1, 7f\n"              \
    "    csrrw t1, stvec, t1\n"     \
    text                            \
    "    .balign 4\n"               \
    "7:  csrw stvec, t1\n"
#else
#define LULL_FLOAT_IF_PRESENT(text)              \
    "    csrr t1, misa\n"                        \
    "    beqz t1, 7f\n"                          \
    "    andi t1, t1, " LULL_FLOAT_IN_MISA "\n"  \
    "    beqz t1, 8f\n"                          \
    "7:\n" text
#endif

/* Stores the registers `name`0 and so on at t3, and sets t2 to whether it could. It turns the unit
 * on for that, masked, so that the kernel never sees it. Changes t0 and t1. */
#define LULL_FLOAT_BORROW(name, numbers)                                           \
    "    li t2, 0\n"                                                               \
    "    li t0, " LULL_TEXT_OF(LULL_RISCV_INTERRUPT_ENABLE) "\n"                   \
    "    csrrc t0, " LULL_RISCV_STATUS ", t0\n"                                    \
    "    li t1, 1 << 13\n"                                                         \
    "    csrs " LULL_RISCV_STATUS ", t1\n"                                         \
    LULL_FLOAT_STATE("t1")                                                         \
    "    beqz t1, 8f\n"                                                            \
    LULL_FLOAT_IF_PRESENT(LULL_FLOAT_STORE_EACH(name, numbers))                    \
    "8:  csrw " LULL_RISCV_STATUS ", t0\n"
#endif
/* clang-format on */

#define LULL_TEXT(number) #number
#define LULL_TEXT_OF(macro) LULL_TEXT(macro)

#endif
