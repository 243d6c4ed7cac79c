/* Entered with the hart's number in a0 and the device tree in a1: from reset in machine mode, where
 * every hart comes here, or from the firmware in supervisor mode, where only one does. */
#include <riscv/kernel/csr.h>

    .section .text.entry, "ax", @progbits
    .globl _start
_start:
    csrci CSR(status), STATUS_ENABLED
    csrw CSR(ie), zero
#ifndef LULL_RISCV_SUPERVISOR
    beqz a0, 2f
1:  wfi
    j 1b
2:
#endif
#ifdef __riscv_flen
    li t0, STATUS_FLOAT_ON
    csrs CSR(status), t0
#endif
    la t0, cpu_trap_entry
    csrw CSR(tvec), t0
#ifdef LULL_SMP
    /* Later harts enter here too, and find the first one's number in place of -1. */
    la t0, virt_boot_hart
    ld t1, (t0)
    bltz t1, 4f
    la t0, virt_newcomer
    ld sp, (t0)
    ld tp, 8(t0)
    li s0, 0
    tail virt_cpu_main
4:  sd a0, (t0)
    li tp, 0 /* cpu_number */
#endif
    la sp, lull_port_stack_high

    la t0, zeroed_start
    la t1, image_end
3:  sw zero, (t0)
    addi t0, t0, 4
    bltu t0, t1, 3b

    li s0, 0
    mv a0, a1
    tail virt_main
