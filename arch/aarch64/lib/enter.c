/* The way into the library that leaves no stale word on the stack; see <lull/cpu.h>. */
#include "inline.h"
#include <lull/cpu.h>

/* clang-format off */
__asm__(LULL_ASM_BEGIN(lull_cpu_enter)
        "    stp x3, x30, [sp, #-16]!\n"
        "    stp x1, x2, [sp, #-16]!\n"
        "    mov x1, sp\n"
        "    bl lull_cpu_spill\n"
        "    ldp x0, x1, [sp], #16\n"
        "    mov x2, sp\n"
        "1:  stp xzr, xzr, [sp, #-16]!\n"
        "    subs x1, x1, #1\n"
        "    b.cs 1b\n"
        "    mov sp, x2\n"
        "    ldp x3, x30, [sp], #16\n"
        "    ret\n"
        ".globl lull_cpu_enter_to_ask\n"
        ".set lull_cpu_enter_to_ask, lull_cpu_enter\n"
        LULL_ASM_END(lull_cpu_enter));
/* clang-format on */
