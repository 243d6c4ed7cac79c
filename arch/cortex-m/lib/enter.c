/* The way into the library that leaves no stale word on the stack; see <lull/cpu.h>. */
#include "thumb.h"
#include <lull/cpu.h>

LULL_NAKED void *lull_cpu_enter(LULL_IN_REGISTER void (*body)(void *words, const void *sp),
                                LULL_IN_REGISTER uintptr_t first, LULL_IN_REGISTER uintptr_t second,
                                LULL_IN_REGISTER uintptr_t third)
{
    __asm__(".syntax unified\n"
            "    push {r1-r3, lr}\n"
            "    mov r1, sp\n"
            "    bl lull_cpu_spill\n"
            "    pop {r0, r1}\n"
            "    mov ip, sp\n"
            "    movs r2, #0\n"
            "    movs r3, #0\n"
            "1:  push {r2, r3}\n"
            "    subs r1, #1\n"
            "    bcs 1b\n"
            "    mov sp, ip\n"
            "    pop {r1, pc}\n");
}

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wattribute-alias"
#pragma GCC diagnostic ignored "-Wmissing-attributes"
#endif
__attribute__((alias("lull_cpu_enter"))) bool
lull_cpu_enter_to_ask(void (*body)(void *words, const void *sp), uintptr_t first, uintptr_t second,
                      uintptr_t third);
