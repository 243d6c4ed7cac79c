/* Every trap saves all registers on the interrupted stack, and resumes whichever frame cpu_trap
 * returns. That is the whole of a thread switch. */
#include "csr.h"
#include "frame.h"

#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#else
#define LOAD lw
#define STORE sw
#endif

#if defined __riscv_flen && __riscv_flen == 64
#define LOAD_FLOAT fld
#define STORE_FLOAT fsd
#else
#define LOAD_FLOAT flw
#define STORE_FLOAT fsw
#endif

.macro thread_registers op
    .irp n, 1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    .if \n < REGISTERS
    \op x\n, \n * WORD(sp)
    .endif
    .endr
.endm

.macro float_registers op
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \op f\n, FRAME_FLOATS + \n * __riscv_flen / 8(sp)
    .endr
.endm

    .section .text.cpu_trap_entry, "ax", @progbits
    .globl cpu_switch, cpu_trap_entry

/* Does by hand what the CPU does at a trap, as if one had come just after the call. */
cpu_switch:
    csrci CSR(status), STATUS_ENABLED
    li t0, STATUS_PREVIOUS_MODE | STATUS_WAS_ENABLED
    csrs CSR(status), t0
    csrw CSR(epc), ra
    csrwi CSR(cause), CAUSE_SWITCH
    j cpu_trap_entry

    .balign 4
cpu_trap_entry:
    addi sp, sp, -FRAME_SIZE
    thread_registers STORE
    addi t0, sp, FRAME_SIZE
    STORE t0, 2 * WORD(sp)
    STORE gp, 3 * WORD(sp)
    STORE tp, 4 * WORD(sp)
    csrr t0, CSR(epc)
    STORE t0, FRAME_PC(sp)
    csrr t0, CSR(status)
    STORE t0, FRAME_STATUS(sp)
    /* Stale words in the unused slots would keep garbage alive. */
    STORE zero, (sp)
    STORE zero, FRAME_FCSR(sp)
    STORE zero, FRAME_FCSR + WORD(sp)
#ifdef __riscv_flen
    frcsr t0
    STORE t0, FRAME_FCSR(sp)
    float_registers STORE_FLOAT
#endif

    mv a0, sp
    call cpu_trap
    mv sp, a0
#ifdef LULL_SMP
    call kernel_resume
#endif

#ifdef __riscv_flen
    float_registers LOAD_FLOAT
    LOAD t0, FRAME_FCSR(sp)
    fscsr t0
#endif
#ifdef __riscv_atomic
    /* Drops the last thread's reservation, lest the next one's store-conditional succeed on it. */
    sc.w zero, zero, (sp)
#endif
    LOAD t0, FRAME_STATUS(sp)
    csrw CSR(status), t0
    LOAD t0, FRAME_PC(sp)
    csrw CSR(epc), t0
    thread_registers LOAD
    addi sp, sp, FRAME_SIZE
    CSR(ret)
