/* The callee-saved registers of the AAPCS: r4-r11 and s16-s31.
 *
 * CONTROL.FPCA could say that this thread has no floating-point state, but only while FPCCR.ASPEN
 * is set, and some kernels clear that. So s16-s31 are always pushed. */
#include "thumb.h"
#include <lull/cpu.h>

LULL_NAKED void lull_cpu_spill(LULL_IN_REGISTER void (*body)(void *arg, const void *sp),
                               LULL_IN_REGISTER void *arg)
{
    __asm__(LULL_PUSH_CALLEE_SAVED);
    __asm__("    mov r2, r0\n"
            "    mov r0, r1\n"
            "    mov r1, sp\n"
            "    blx r2\n");
    __asm__(LULL_POP_CALLEE_SAVED_AND_RETURN);
}
