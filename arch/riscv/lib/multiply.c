/* What compilers call on a CPU without a multiplier, so that Lull needs no libgcc there either. */
#include "inline.h"
#include <lull/cpu.h>

#if !defined(__riscv_mul) && !defined(__riscv_zmmul)
#if __riscv_xlen == 64
#define MULTIPLY "__muldi3"
#else
#define MULTIPLY "__mulsi3"
#endif

/* The whole program may get this one, so it changes only a0 to a3: libgcc's assembly counts on
 * that. */
/* clang-format off */
__asm__(".pushsection .text." MULTIPLY ", \"ax\", @progbits\n"
        ".weak " MULTIPLY "\n"
        ".type " MULTIPLY ", @function\n"
        ".balign 4\n"
        MULTIPLY ":\n"
        "    li a2, 0\n"
        "    j 3f\n"
        "1:  andi a3, a1, 1\n"
        "    beqz a3, 2f\n"
        "    add a2, a2, a0\n"
        "2:  add a0, a0, a0\n"
        "    srli a1, a1, 1\n"
        "3:  bnez a1, 1b\n"
        "    mv a0, a2\n"
        "    ret\n"
        ".size " MULTIPLY ", . - " MULTIPLY "\n"
        ".popsection\n");
/* clang-format on */
#endif
