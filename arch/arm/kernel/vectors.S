/* Threads run in system mode. Every exception goes back to that mode, saves all registers on the
 * interrupted stack, and resumes whichever frame cpu_trap returns. That is the whole of a thread
 * switch. */
#include "frame.h"

    .syntax unified
    .arm

/* `ahead` is how far the CPU has set lr beyond the instruction to resume at, or to blame. */
.macro entry vector, ahead
vector_\vector:
    sub lr, lr, #\ahead
    srsdb sp!, #MODE_SYSTEM
    cpsid if, #MODE_SYSTEM
    push {r0-r12, lr}
    mov r1, #\vector
    b trap
.endm

    .section .text.cpu_vectors, "ax", %progbits
    .globl cpu_vectors
    .balign 32
cpu_vectors:
    .irp vector, 1, 1, 2, 3, 4, 1, 6, 7 /* nothing comes by 0 or 5 */
    b vector_\vector
    .endr

    entry VECTOR_UNDEFINED, 4
    entry VECTOR_SVC, 0
    entry VECTOR_PREFETCH_ABORT, 4
    entry VECTOR_DATA_ABORT, 8
    entry VECTOR_IRQ, 4
    entry VECTOR_FIQ, 4

trap:
#ifdef __ARM_NEON
    vpush {d16-d31}
    vpush {d0-d15}
    vmrs r2, fpscr
    mov r3, #0
    push {r2, r3}
#endif

    mov r0, sp
    bic sp, r0, #7 /* only calls keep the stack aligned */
    bl cpu_trap
    mov sp, r0

#ifdef __ARM_NEON
    pop {r2, r3}
    vmsr fpscr, r2
    vpop {d0-d15}
    vpop {d16-d31}
#endif
    clrex /* lest the next thread's store succeed on the last one's reservation */
    pop {r0-r12, lr}
    rfeia sp!
