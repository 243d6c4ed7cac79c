/* Shared by the assembly in this folder, which keeps to the instructions of the M0. */
#ifndef LULL_CORTEX_M_THUMB_H
#define LULL_CORTEX_M_THUMB_H

/* A function that is all assembly. Unlike top-level assembly, it stays visible to link-time
 * optimisation. */
#define LULL_NAKED __attribute__((naked, noinline))
#define LULL_IN_REGISTER __attribute__((unused))

/* Keeps its argument on a CPU that has s0-s31. The integer vector extension uses them too. */
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
#define LULL_IF_FPU(...) __VA_ARGS__
#else
#define LULL_IF_FPU(...)
#endif

/* Saves lr and every callee-saved register, and changes only r3. The zero keeps the stack aligned
 * for a call. */
#define LULL_PUSH_CALLEE_SAVED   \
    ".syntax unified\n"          \
    "    push {r4-r7, lr}\n"     \
    "    .irp n, 11, 10, 9, 8\n" \
    "    mov r3, r\\n\n"         \
    "    push {r3}\n"            \
    "    .endr\n"                \
    "    movs r3, #0\n"          \
    "    push {r3}\n" LULL_IF_FPU("    vpush {s16-s31}\n")

#define LULL_POP_CALLEE_SAVED_AND_RETURN \
    LULL_IF_FPU("    vpop {s16-s31}\n")  \
    "    pop {r3-r7}\n"                  \
    "    mov r8, r4\n"                   \
    "    mov r9, r5\n"                   \
    "    mov r10, r6\n"                  \
    "    mov r11, r7\n"                  \
    "    pop {r4-r7, pc}\n"

#endif
