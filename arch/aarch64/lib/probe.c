/* Keeps a pointer in one chosen register, for the self-test.
 *
 * Each probe is a chain with one link for each register. A link counts `index` down, and acts
 * when it finds 0. x18 is left alone: a platform may reserve it, and no macro says so. */
#include "inline.h"
#include <lull/cpu.h>

/* clang-format off */
#ifdef __ARM_NEON
#define PROBE_IF_FP(text) text
#else
#define PROBE_IF_FP(text)
#endif

/* X(n) and LOOP(n) stand for general registers, LOW(n) and HIGH(n) for halves of a vector one. */
#define PROBE_CALLEE_SAVED(X, LOW)                                                          \
    X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29)                       \
    PROBE_IF_FP(LOW(8) LOW(9) LOW(10) LOW(11) LOW(12) LOW(13) LOW(14) LOW(15))
#define PROBE_ALL_BUT_8_TO_15(V)                                                                  \
    V(0) V(1) V(2) V(3) V(4) V(5) V(6) V(7) V(16) V(17) V(18) V(19)                         \
    V(20) V(21) V(22) V(23) V(24) V(25) V(26) V(27) V(28) V(29) V(30) V(31)
#define PROBE_CALLER_SAVED(X, LOOP, LOW, HIGH)                                              \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) LOOP(9)                                    \
    LOOP(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(30)                                \
    PROBE_IF_FP(PROBE_ALL_BUT_8_TO_15(LOW) PROBE_ALL_BUT_8_TO_15(HIGH)                                  \
                HIGH(8) HIGH(9) HIGH(10) HIGH(11) HIGH(12) HIGH(13) HIGH(14) HIGH(15))

#define PROBE_NAME_X(n) "x" #n,
#define PROBE_NAME_LOW(n) "d" #n,
#define PROBE_NAME_HIGH(n) "v" #n ".d[1]",

const char *const lull_cpu_register_names[] = {
    PROBE_CALLEE_SAVED(PROBE_NAME_X, PROBE_NAME_LOW)
    PROBE_CALLER_SAVED(PROBE_NAME_X, PROBE_NAME_X, PROBE_NAME_LOW, PROBE_NAME_HIGH)
};
const unsigned lull_cpu_callee_saved_count =
    sizeof(const char *[]){PROBE_CALLEE_SAVED(PROBE_NAME_X, PROBE_NAME_LOW)} / sizeof(char *);
const unsigned lull_cpu_register_count = sizeof lull_cpu_register_names / sizeof(char *);

#define PROBE_FRAME(op)                         \
    "    " op " x29, x30, [sp]\n"               \
    "    " op " x19, x20, [sp, #16]\n"          \
    "    " op " x21, x22, [sp, #32]\n"          \
    "    " op " x23, x24, [sp, #48]\n"          \
    "    " op " x25, x26, [sp, #64]\n"          \
    "    " op " x27, x28, [sp, #80]\n"          \
    PROBE_IF_FP("    " op " d8, d9, [sp, #96]\n"    \
                "    " op " d10, d11, [sp, #112]\n" \
                "    " op " d12, d13, [sp, #128]\n" \
                "    " op " d14, d15, [sp, #144]\n")
#define PROBE_ENTER "    sub sp, sp, #160\n" PROBE_FRAME("stp")
#define PROBE_LEAVE PROBE_FRAME("ldp") "    add sp, sp, #160\n    ret\n"

#define PROBE_CALL_X(n) "lull_call_link x" #n "\n"
#define PROBE_CALL_LOW(n) "lull_call_link v" #n ".d[0]\n"

__asm__(LULL_ASM_BEGIN(lull_cpu_call_holding)
        ".macro lull_call_link register\n"
        "    cbnz w0, 1f\n"
        "    mvn x9, x1\n"
        "    mov \\register, x9\n"
        "    mov x9, xzr\n"
        "    blr x2\n"
        "    b 9f\n"
        "1:  sub w0, w0, #1\n"
        ".endm\n"
        PROBE_ENTER
        PROBE_CALLEE_SAVED(PROBE_CALL_X, PROBE_CALL_LOW)
        "9:\n"
        PROBE_LEAVE
        ".purgem lull_call_link\n"
        LULL_ASM_END(lull_cpu_call_holding));

/* The loop needs two registers of its own, and takes another pair when those are under test. */
#define PROBE_SPIN_X(n) "lull_spin_link x" #n "\n"
#define PROBE_SPIN_LOOP(n) "lull_spin_link x" #n ", x11, 12\n"
#define PROBE_SPIN_LOW(n) "lull_spin_link v" #n ".d[0]\n"
#define PROBE_SPIN_HIGH(n) "lull_spin_link v" #n ".d[1]\n"

__asm__(LULL_ASM_BEGIN(lull_cpu_spin_holding)
        ".macro lull_spin_link register, stage=x9, scratch=10\n"
        "    cbnz w0, 2f\n"
        "    mov \\stage, x2\n"
        "    mvn x\\scratch, x1\n"
        "    mov \\register, x\\scratch\n"
        "    mov w\\scratch, #1\n"
        "    str w\\scratch, [\\stage]\n"
        "1:  ldr w\\scratch, [\\stage]\n"
        "    cmp w\\scratch, #2\n"
        "    b.ne 1b\n"
        "    mov \\register, xzr\n"
        "    b 9f\n"
        "2:  sub w0, w0, #1\n"
        ".endm\n"
        PROBE_ENTER
        PROBE_CALLEE_SAVED(PROBE_SPIN_X, PROBE_SPIN_LOW)
        PROBE_CALLER_SAVED(PROBE_SPIN_X, PROBE_SPIN_LOOP, PROBE_SPIN_LOW, PROBE_SPIN_HIGH)
        "9:\n"
        PROBE_LEAVE
        ".purgem lull_spin_link\n"
        LULL_ASM_END(lull_cpu_spin_holding));
/* clang-format on */
