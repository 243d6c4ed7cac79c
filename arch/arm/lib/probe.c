/* Keeps a pointer in one chosen register, for the self-test.
 *
 * Each probe is a chain with one link for each register. A link counts `index` down, and acts
 * when it finds 0. r9 is left alone: a platform may reserve it, and no macro says so. */
#include "../../cortex-m/lib/thumb.h"
#include <lull/cpu.h>

/* clang-format off */
/* Only NEON tells that there are 32 double registers. */
#ifdef __ARM_NEON
#define PROBE_IF_NEON(text) text
#else
#define PROBE_IF_NEON(text)
#endif

/* R(r) and LOOP(r) stand for core registers, S(n) for a single, and D(n) for both halves of a
 * double. */
#define PROBE_CALLEE_SAVED(R, LOOP, S)                                  \
    LOOP(r4) LOOP(r5) R(r6) R(r7) R(r8) R(r10) R(r11)                   \
    LULL_IF_FPU(S(16) S(17) S(18) S(19) S(20) S(21) S(22) S(23)         \
                S(24) S(25) S(26) S(27) S(28) S(29) S(30) S(31))
#define PROBE_CALLER_SAVED(R, S, D)                                     \
    R(r0) R(r1) R(r2) R(r3) R(r12) R(lr)                                \
    LULL_IF_FPU(S(0) S(1) S(2) S(3) S(4) S(5) S(6) S(7)                 \
                S(8) S(9) S(10) S(11) S(12) S(13) S(14) S(15))          \
    PROBE_IF_NEON(D(16) D(17) D(18) D(19) D(20) D(21) D(22) D(23)       \
                  D(24) D(25) D(26) D(27) D(28) D(29) D(30) D(31))

#define PROBE_NAME_R(r) #r,
#define PROBE_NAME_S(n) "s" #n,
#define PROBE_NAME_D(n) "d" #n "[0]", "d" #n "[1]",

const char *const lull_cpu_register_names[] = {
    PROBE_CALLEE_SAVED(PROBE_NAME_R, PROBE_NAME_R, PROBE_NAME_S)
    PROBE_CALLER_SAVED(PROBE_NAME_R, PROBE_NAME_S, PROBE_NAME_D)
};
const unsigned lull_cpu_callee_saved_count = 7 LULL_IF_FPU(+ 16);
const unsigned lull_cpu_register_count = sizeof lull_cpu_register_names / sizeof(char *);

#define PROBE_ENTER                    \
    ".syntax unified\n"                \
    "    push {r4-r8, r10, r11, lr}\n" \
    LULL_IF_FPU("    vpush {d8-d15}\n")
#define PROBE_LEAVE                    \
    "9:\n"                             \
    LULL_IF_FPU("    vpop {d8-d15}\n") \
    "    pop {r4-r8, r10, r11, pc}\n"

#define PROBE_CALL_R(r) "lull_call_link mov, " #r "\n"
#define PROBE_CALL_S(n) "lull_call_link vmov, s" #n "\n"

LULL_NAKED void lull_cpu_call_holding(LULL_IN_REGISTER unsigned index,
                                      LULL_IN_REGISTER uintptr_t hidden,
                                      LULL_IN_REGISTER void (*callee)(void))
{
    __asm__(".macro lull_call_link move, register\n"
            "    subs r0, #1\n"
            "    bcs 1f\n"
            "    mvn r3, r1\n"
            "    \\move \\register, r3\n"
            "    mov r3, #0\n"
            "    blx r2\n"
            "    b 9f\n"
            "1:\n"
            ".endm\n"
            PROBE_ENTER
            PROBE_CALLEE_SAVED(PROBE_CALL_R, PROBE_CALL_R, PROBE_CALL_S)
            PROBE_LEAVE
            ".purgem lull_call_link\n");
}

/* The loop needs two registers of its own, and takes another pair when those are under test. */
#define PROBE_SPIN_R(r) "lull_spin_link mov, " #r "\n"
#define PROBE_SPIN_LOOP(r) "lull_spin_link mov, " #r ", r6, r7\n"
#define PROBE_SPIN_S(n) "lull_spin_link vmov, s" #n "\n"
#define PROBE_SPIN_D(n) "lull_spin_link vmov.32, d" #n "[0]\nlull_spin_link vmov.32, d" #n "[1]\n"

LULL_NAKED void lull_cpu_spin_holding(LULL_IN_REGISTER unsigned index,
                                      LULL_IN_REGISTER uintptr_t hidden,
                                      LULL_IN_REGISTER volatile uint32_t *stage)
{
    __asm__(".macro lull_spin_link move, register, stage=r4, scratch=r5\n"
            "    subs r0, #1\n"
            "    bcs 2f\n"
            "    mov \\stage, r2\n"
            "    mvn \\scratch, r1\n"
            "    \\move \\register, \\scratch\n"
            "    mov \\scratch, #1\n"
            "    str \\scratch, [\\stage]\n"
            "1:  ldr \\scratch, [\\stage]\n"
            "    subs \\scratch, #2\n"
            "    bne 1b\n"
            "    \\move \\register, \\scratch\n"
            "    b 9f\n"
            "2:\n"
            ".endm\n"
            PROBE_ENTER
            PROBE_CALLEE_SAVED(PROBE_SPIN_R, PROBE_SPIN_LOOP, PROBE_SPIN_S)
            PROBE_CALLER_SAVED(PROBE_SPIN_R, PROBE_SPIN_S, PROBE_SPIN_D)
            PROBE_LEAVE
            ".purgem lull_spin_link\n");
}
/* clang-format on */
