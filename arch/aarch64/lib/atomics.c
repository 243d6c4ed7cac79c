/* Compilers for Linux make a call of each atomic operation, unless given -mno-outline-atomics, and
 * libgcc's functions need a C library. These stand in for them, each in the strongest order. */
#include "inline.h"
#include <lull/cpu.h>

#if defined(LULL_SMP) && !defined(__ARM_FEATURE_ATOMICS)
/* clang-format off */
__asm__(".macro lull_helper operation, bytes\n"
        "    .pushsection .text.lull_\\operation\\bytes, \"ax\", %progbits\n"
        "    .balign 4\n"
        "    .irp order, relax, acq, rel, acq_rel\n"
        "    .weak __aarch64_\\operation\\bytes\\()_\\order\n"
        "    .type __aarch64_\\operation\\bytes\\()_\\order, %function\n"
        "__aarch64_\\operation\\bytes\\()_\\order:\n"
        "    .endr\n"
        "    hint 34\n"
        ".endm\n"

        /* Gets the operand and the address, and returns the old value. */
        ".macro lull_update operation, bytes, r, combine:vararg\n"
        "    lull_helper \\operation, \\bytes\n"
        "    mov \\r\\()16, \\r\\()0\n"
        "1:  ldaxr \\r\\()0, [x1]\n"
        "    \\combine\n"
        "    stlxr w15, \\r\\()17, [x1]\n"
        "    cbnz w15, 1b\n"
        "    ret\n"
        "    .popsection\n"
        ".endm\n"

        ".macro lull_helpers bytes, r\n"
        "    lull_update swp, \\bytes, \\r, mov \\r\\()17, \\r\\()16\n"
        "    lull_update ldset, \\bytes, \\r, orr \\r\\()17, \\r\\()0, \\r\\()16\n"
        "    lull_update ldclr, \\bytes, \\r, bic \\r\\()17, \\r\\()0, \\r\\()16\n"
        "    lull_update ldadd, \\bytes, \\r, add \\r\\()17, \\r\\()0, \\r\\()16\n"
        /* Gets the expected value, the new one and the address. */
        "    lull_helper cas, \\bytes\n"
        "    mov \\r\\()16, \\r\\()0\n"
        "1:  ldaxr \\r\\()0, [x2]\n"
        "    cmp \\r\\()0, \\r\\()16\n"
        "    b.ne 2f\n"
        "    stlxr w15, \\r\\()1, [x2]\n"
        "    cbnz w15, 1b\n"
        "2:  ret\n"
        "    .popsection\n"
        ".endm\n"

        "lull_helpers 4, w\n"
        "lull_helpers 8, x\n");
/* clang-format on */
#endif
