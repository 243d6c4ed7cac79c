/* Entered at EL1 or EL2, with the MMU off and the device tree in x0 or at the start of RAM. */
.macro address register, symbol
    adrp \register, \symbol
    add \register, \register, :lo12:\symbol
.endm

.macro enter_el1
    msr daifset, #0xf
    mrs x1, CurrentEL
    cmp x1, #(2 << 2)
    b.ne 1f
    mov x1, #(1 << 31)      /* EL1 is 64-bit, and nothing traps to EL2 */
    msr hcr_el2, x1
    mov x1, #0x33ff
    msr cptr_el2, x1
    msr cntvoff_el2, xzr
    mov x1, #0x3c5          /* EL1 on its own stack pointer, all masked */
    msr spsr_el2, x1
    adr x1, 1f
    msr elr_el2, x1
    eret

1:
#ifdef __ARM_NEON
    mov x1, #(3 << 20)
    msr cpacr_el1, x1
#else
    msr cpacr_el1, xzr
#endif
    address x1, cpu_vectors
    msr vbar_el1, x1
    isb
.endm

    .section .text.entry, "ax", %progbits
    .globl _start
_start:
    enter_el1
#ifdef LULL_SMP
    msr tpidr_el1, xzr      /* cpu_number */
#endif
    address x1, lull_port_stack_high
    mov sp, x1

    address x1, zeroed_start
    address x2, image_end
2:  stp xzr, xzr, [x1], #16
    cmp x1, x2
    b.lo 2b

    mov x29, xzr
    b virt_main

#ifdef LULL_SMP
/* A later CPU touches no stack until its MMU is on, and so its cache agrees with the others. */
    .globl virt_cpu_entry
virt_cpu_entry:
    enter_el1
    address x0, virt_newcomer
    ldp x1, x2, [x0]
    msr mair_el1, x1
    msr tcr_el1, x2
    ldp x1, x2, [x0, #16]
    msr ttbr0_el1, x1
    tlbi vmalle1
    dsb nsh
    isb
    msr sctlr_el1, x2
    isb
    ldp x1, x2, [x0, #32]
    mov sp, x1
    msr tpidr_el1, x2
    mov x29, xzr
    b virt_cpu_main
#endif
