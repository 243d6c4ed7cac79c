/* What the core may assume of AArch64; see <lull/cpu.h>. */
#ifndef LULL_AARCH64_INLINE_H
#define LULL_AARCH64_INLINE_H

#define LULL_CPU_ENTERS 1
#define LULL_CPU_HAS_BIT_SCAN 1
#define LULL_CPU_HAS_DIVIDE 1
#define LULL_CPU_PREFETCH_DEPTH 8
#define LULL_CPU_SWITCHES_LAZILY 1

/* Brackets a function in top-level assembly. `hint 34` is the landing pad that branch target
 * identification asks for, and does nothing on a CPU without it. */
#define LULL_ASM_BEGIN(name)                            \
    ".pushsection .text." #name ", \"ax\", %progbits\n" \
    ".globl " #name "\n"                                \
    ".type " #name ", %function\n"                      \
    ".balign 4\n" #name ":\n"                           \
    "    hint 34\n"
#define LULL_ASM_END(name) ".size " #name ", . - " #name "\n.popsection\n"

#endif
