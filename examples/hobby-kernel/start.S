/* A trap saves register n in word n of a frame on the task's stack, and the pc in word 0. */
.macro each_register op
    .irp n, 1,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \op x\n, 4 * \n(sp)
    .endr
.endm

    .section .text.start, "ax"
    .globl start
start:
    la sp, lull_port_stack_high
    la t0, trap
    csrw mtvec, t0
    call kernel_main

    .balign 4
trap:
    addi sp, sp, -128
    each_register sw
    csrr t0, mepc
    sw t0, 0(sp)
    mv a0, sp
    csrr a1, mcause
    call handle_trap
    mv sp, a0
    lw t0, 0(sp)
    csrw mepc, t0
    each_register lw
    addi sp, sp, 128
    mret
