/* Every exception saves all registers on the interrupted stack, and resumes whichever frame
 * cpu_trap returns. That is the whole of a thread switch. */
#include "frame.h"

.macro x2_to_x29 op
    \op x2, x3, [sp, #16]
    \op x4, x5, [sp, #32]
    \op x6, x7, [sp, #48]
    \op x8, x9, [sp, #64]
    \op x10, x11, [sp, #80]
    \op x12, x13, [sp, #96]
    \op x14, x15, [sp, #112]
    \op x16, x17, [sp, #128]
    \op x18, x19, [sp, #144]
    \op x20, x21, [sp, #160]
    \op x22, x23, [sp, #176]
    \op x24, x25, [sp, #192]
    \op x26, x27, [sp, #208]
    \op x28, x29, [sp, #224]
.endm

.macro v0_to_v31 op
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \op q\n, [sp, #FRAME_VECTORS + 16 * \n]
    .endr
.endm

    .section .text.cpu_vectors, "ax", %progbits
    .globl cpu_vectors
    .balign 2048
cpu_vectors:
    .irp vector, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    .balign 128
    sub sp, sp, #FRAME_SIZE
    stp x0, x1, [sp]
    mov w1, #\vector
    b trap
    .endr

trap:
    x2_to_x29 stp
    add x2, sp, #FRAME_SIZE
    stp x30, x2, [sp, #240]
    mrs x2, elr_el1
    mrs x3, spsr_el1
    stp x2, x3, [sp, #FRAME_PC]
#ifdef __ARM_NEON
    mrs x2, fpsr
    mrs x3, fpcr
    stp x2, x3, [sp, #FRAME_FPSR]
    v0_to_v31 str
#endif

    mov x0, sp
    bl cpu_trap
    mov sp, x0
#ifdef LULL_SMP
    bl kernel_resume
#endif

#ifdef __ARM_NEON
    v0_to_v31 ldr
    ldp x2, x3, [sp, #FRAME_FPSR]
    msr fpsr, x2
    msr fpcr, x3
#endif
    ldp x2, x3, [sp, #FRAME_PC]
    msr elr_el1, x2
    msr spsr_el1, x3
    ldr x30, [sp, #240]
    x2_to_x29 ldp
    ldp x0, x1, [sp]
    add sp, sp, #FRAME_SIZE
    eret
