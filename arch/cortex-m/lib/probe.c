/* Keeps a pointer in one register and nowhere else, for the self-test. r9 is left alone: a platform
 * may reserve it, and no macro says so. */
#include "thumb.h"
#include <lull/cpu.h>

/* clang-format off */
const char *const lull_cpu_register_names[] = {
    "r4", "r5", "r6", "r7", "r8", "r10", "r11",
    LULL_IF_FPU("s16", "s17", "s18", "s19", "s20", "s21", "s22", "s23",
                "s24", "s25", "s26", "s27", "s28", "s29", "s30", "s31",)
    "r0", "r3", "r12", "lr",
    LULL_IF_FPU("s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7",
                "s8", "s9", "s10", "s11", "s12", "s13", "s14", "s15",)
    "r1", "r2",
};

const unsigned lull_cpu_callee_saved_count = 7 LULL_IF_FPU(+ 16);
const unsigned lull_cpu_register_count =
    sizeof lull_cpu_register_names / sizeof lull_cpu_register_names[0];

/* Saves lr and those callee-saved registers, and changes only r3. */
#define LULL_PUSH_CALLEE_SAVED \
    ".syntax unified\n"        \
    "    push {r4-r7, lr}\n"   \
    "    .irp n, 11, 10, 8\n"  \
    "    mov r3, r\\n\n"       \
    "    push {r3}\n"          \
    "    .endr\n"              \
    LULL_IF_FPU("    vpush {s16-s31}\n")

#define LULL_POP_CALLEE_SAVED_AND_RETURN \
    LULL_IF_FPU("    vpop {s16-s31}\n")  \
    "    pop {r4-r6}\n"                  \
    "    mov r8, r4\n"                   \
    "    mov r10, r5\n"                  \
    "    mov r11, r6\n"                  \
    "    pop {r4-r7, pc}\n"

/* Each probe jumps into a table with eight bytes for a register, in the order of the names. An
 * entry copies the pointer from r1, and goes on at label 2, where r1 is overwritten. */
#define LULL_ENTRIES(move, registers) \
    "    .irp to, " registers "\n"    \
    "    .balign 8\n"                 \
    "    " move " \\to, r1\n"         \
    "    b 2f\n"                      \
    "    .endr\n"

#define LULL_JUMP_TO_ENTRY                                                        \
    "    mvns r1, r1\n"                                                           \
    "    lsls r0, r0, #3\n"                                                       \
    "    adr r3, 1f\n"                                                            \
    "    add r3, r0\n"                                                            \
    "    mov pc, r3\n"                                                            \
    "    .balign 8\n"                                                             \
    "1:\n"                                                                        \
    LULL_ENTRIES("mov", "r4, r5, r6, r7, r8, r10, r11")                           \
    LULL_IF_FPU(LULL_ENTRIES("vmov", "s16, s17, s18, s19, s20, s21, s22, s23, "   \
                                     "s24, s25, s26, s27, s28, s29, s30, s31"))

LULL_NAKED void lull_cpu_call_holding(LULL_IN_REGISTER unsigned index,
                                      LULL_IN_REGISTER uintptr_t hidden,
                                      LULL_IN_REGISTER void (*callee)(void))
{
    __asm__(LULL_PUSH_CALLEE_SAVED
            LULL_JUMP_TO_ENTRY
            "2:  movs r1, #0\n"
            "    blx r2\n"
            LULL_POP_CALLEE_SAVED_AND_RETURN);
}

#define LULL_SPIN(stage, scratch)            \
    "    movs " scratch ", #1\n"             \
    "    str " scratch ", [" stage "]\n"     \
    "9:  ldr " scratch ", [" stage "]\n"     \
    "    cmp " scratch ", #2\n"              \
    "    bne 9b\n"

LULL_NAKED void lull_cpu_spin_holding(LULL_IN_REGISTER unsigned index,
                                      LULL_IN_REGISTER uintptr_t hidden,
                                      LULL_IN_REGISTER volatile uint32_t *stage)
{
    __asm__(LULL_PUSH_CALLEE_SAVED
            LULL_IF_FPU("    vpush {s0-s15}\n")
            LULL_JUMP_TO_ENTRY
            LULL_ENTRIES("mov", "r0, r3, r12, lr")
            LULL_IF_FPU(LULL_ENTRIES("vmov", "s0, s1, s2, s3, s4, s5, s6, s7, "
                                             "s8, s9, s10, s11, s12, s13, s14, s15"))
            /* The usual loop needs r1 and r2, so their entries lead to another. */
            "    .balign 8\n"
            "    mov r4, r2\n"
            "    b 3f\n"
            "    .balign 8\n"
            "    mov r4, r2\n"
            "    mov r2, r1\n"
            "    movs r1, #0\n"
            "3:\n" LULL_SPIN("r4", "r5")
            "    b 4f\n"
            "2:\n" LULL_SPIN("r2", "r1")
            /* Leave no copy behind to keep the object alive. */
            "4:  movs r0, #0\n"
            "    .irp to, r1, r2, r12, lr\n"
            "    mov \\to, r0\n"
            "    .endr\n"
            LULL_IF_FPU("    vpop {s0-s15}\n")
            LULL_POP_CALLEE_SAVED_AND_RETURN);
}
/* clang-format on */
