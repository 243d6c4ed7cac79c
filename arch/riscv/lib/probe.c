/* Keeps a pointer in one chosen register, for the self-test.
 *
 * Each probe is a chain with one link for each register. A link counts `index` down, and acts
 * when it finds 0. gp and tp are left out: compilers keep no values of their own there.
 *
 * A thread whose floating-point unit is off can put nothing there, so those links then hand over to
 * the first. t2 says whether it is on. */
#include "fpu.h"
#include "inline.h"
#include <lull/cpu.h>

/* clang-format off */
#if __riscv_xlen == 64 && defined __riscv_float_abi_double
#define PROBE_TO_FLOAT "fmv.d.x"
#elif __riscv_xlen == 32 && !defined __riscv_float_abi_soft
#define PROBE_TO_FLOAT "fmv.w.x"
#endif

#ifdef __riscv_float_abi_single
#define PROBE_FLOAT_SUFFIX "w"
#else
#define PROBE_FLOAT_SUFFIX "d"
#endif

#ifdef PROBE_TO_FLOAT
#define PROBE_IF_FP(text) text
#else
#define PROBE_IF_FP(text)
#endif

/* X(r) and LOOP(r) stand for integer registers, F(r) for a floating-point one. */
#define PROBE_CALLEE_SAVED(X, F)                                                            \
    X(s0) X(s1)                                                                             \
    LULL_RISCV_UNLESS_E(X(s2) X(s3) X(s4) X(s5) X(s6) X(s7) X(s8) X(s9) X(s10) X(s11))      \
    PROBE_IF_FP(F(fs0) F(fs1) F(fs2) F(fs3) F(fs4) F(fs5)                                   \
                F(fs6) F(fs7) F(fs8) F(fs9) F(fs10) F(fs11))
#define PROBE_CALLER_SAVED(X, LOOP, F)                                                      \
    X(ra) X(a0) X(a1) X(a2) X(a3) LOOP(a4) LOOP(a5) X(t0) X(t1) X(t2)                       \
    LULL_RISCV_UNLESS_E(X(a6) X(a7) X(t3) X(t4) X(t5) X(t6))                                \
    PROBE_IF_FP(F(fa0) F(fa1) F(fa2) F(fa3) F(fa4) F(fa5) F(fa6) F(fa7)                     \
                F(ft0) F(ft1) F(ft2) F(ft3) F(ft4) F(ft5)                                   \
                F(ft6) F(ft7) F(ft8) F(ft9) F(ft10) F(ft11))

#define PROBE_NAME(r) #r,

const char *const lull_cpu_register_names[] = {
    PROBE_CALLEE_SAVED(PROBE_NAME, PROBE_NAME)
    PROBE_CALLER_SAVED(PROBE_NAME, PROBE_NAME, PROBE_NAME)
};
const unsigned lull_cpu_callee_saved_count =
    sizeof(const char *[]){PROBE_CALLEE_SAVED(PROBE_NAME, PROBE_NAME)} / sizeof(char *);
const unsigned lull_cpu_register_count = sizeof lull_cpu_register_names / sizeof(char *);

#define PROBE_FRAME(op, float_op)                                                       \
    "    .irp n, " LULL_RISCV_SAVED "\n"                                                \
    "    " op " s\\n, \\n * 8(sp)\n"                                                    \
    "    .endr\n"                                                                       \
    "    " op " ra, 96(sp)\n"                                                           \
    PROBE_IF_FP("    " op " t2, 104(sp)\n"                                              \
                "    beqz t2, 8f\n"                                                     \
                "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\n"                    \
                "    " float_op PROBE_FLOAT_SUFFIX " fs\\n, 112 + \\n * 8(sp)\n"        \
                "    .endr\n"                                                           \
                "8:\n")
#define PROBE_ENTER                     \
    "    addi sp, sp, -208\n"           \
    PROBE_IF_FP(LULL_FLOAT_STATE("t2")) \
    PROBE_FRAME(LULL_RISCV_STORE, "fs")
#define PROBE_LEAVE PROBE_FRAME(LULL_RISCV_LOAD, "fl") "    addi sp, sp, 208\n    ret\n"

#define PROBE_TO_FIRST_LINK_IF_OFF "    or t0, a0, t2\n    beqz t0, 8b\n"

#define PROBE_CALL_X(r) "lull_call_link " #r ", mv\n"
#define PROBE_CALL_F(r) PROBE_TO_FIRST_LINK_IF_OFF "lull_call_link " #r ", " PROBE_TO_FLOAT "\n"

__asm__(LULL_ASM_BEGIN(lull_cpu_call_holding)
        ".macro lull_call_link register, move\n"
        "    bnez a0, 1f\n"
        "    not t0, a1\n"
        "    \\move \\register, t0\n"
        "    li t0, 0\n"
        "    jalr a2\n"
        "    j 9f\n"
        "1:  addi a0, a0, -1\n"
        ".endm\n"
        PROBE_ENTER
        PROBE_CALLEE_SAVED(PROBE_CALL_X, PROBE_CALL_F)
        "9:\n"
        PROBE_LEAVE
        ".purgem lull_call_link\n"
        LULL_ASM_END(lull_cpu_call_holding));

/* The loop needs two registers of its own, and takes another pair when those are under test. */
#define PROBE_SPIN_X(r) "lull_spin_link " #r ", mv\n"
#define PROBE_SPIN_LOOP(r) "lull_spin_link " #r ", mv, t0, t1\n"
#define PROBE_SPIN_F(r) PROBE_TO_FIRST_LINK_IF_OFF "lull_spin_link " #r ", " PROBE_TO_FLOAT "\n"

__asm__(LULL_ASM_BEGIN(lull_cpu_spin_holding)
        ".macro lull_spin_link register, move, stage=a4, scratch=a5\n"
        "    bnez a0, 2f\n"
        "    mv \\stage, a2\n"
        "    not \\scratch, a1\n"
        "    \\move \\register, \\scratch\n"
        "    li \\scratch, 1\n"
        "    sw \\scratch, 0(\\stage)\n"
        "1:  lw \\scratch, 0(\\stage)\n"
        "    addi \\scratch, \\scratch, -2\n"
        "    bnez \\scratch, 1b\n"
        "    \\move \\register, zero\n"
        "    j 9f\n"
        "2:  addi a0, a0, -1\n"
        ".endm\n"
        PROBE_ENTER
        PROBE_CALLEE_SAVED(PROBE_SPIN_X, PROBE_SPIN_F)
        PROBE_CALLER_SAVED(PROBE_SPIN_X, PROBE_SPIN_LOOP, PROBE_SPIN_F)
        "9:\n"
        PROBE_LEAVE
        ".purgem lull_spin_link\n"
        LULL_ASM_END(lull_cpu_spin_holding));
/* clang-format on */
