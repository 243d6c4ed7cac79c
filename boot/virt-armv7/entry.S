/* Entered in supervisor or hypervisor mode, with the MMU off and the device tree in r2 or at the
 * start of RAM. */
#include <arm/kernel/frame.h>

#define MODE_HYPERVISOR 0x1a
#define ALL_MASKED 0x1c0

    .syntax unified
    .arch_extension virt
    .arm
    .section .text.entry, "ax", %progbits
    .globl _start
    .type _start, %function
_start:
    mrs r0, cpsr
    and r0, r0, #0x1f
    cmp r0, #MODE_HYPERVISOR
    bne 1f
    mov r0, #0
    mcrr p15, 4, r0, r0, c14    /* CNTVOFF */
    movw r0, #ALL_MASKED | MODE_SYSTEM
    msr spsr_cxsf, r0
    adr r0, 1f
    msr elr_hyp, r0
    eret

1:  cpsid aif, #MODE_SYSTEM
    ldr r0, =cpu_vectors
    mcr p15, 0, r0, c12, c0, 0  /* VBAR */
#ifdef __ARM_NEON
    mov r0, #0xf << 20
    mcr p15, 0, r0, c1, c0, 2   /* CPACR */
    isb
    mov r0, #1 << 30
    vmsr fpexc, r0
#endif
    isb
    ldr sp, =lull_port_stack_high

    ldr r0, =zeroed_start
    ldr r1, =image_end
    mov r3, #0
2:  str r3, [r0], #4
    cmp r0, r1
    blo 2b

    mov r0, r2
    bl virt_main
