/* A port with its own mask may run in user mode, where no default may touch the CPU's controls. */
#include "machine.h"

uintptr_t lull_port_mask(void)
{
    return 0;
}

void lull_port_unmask(uintptr_t saved)
{
    (void)saved;
}

/* Calls `body` in user mode, which must end in a trap. Goes on from there, with its cause. */
#ifdef __aarch64__
#define SYSTEM_CALL "svc #0"
#define CAUSE_SYSTEM_CALL 0x15
#define CALL_IN_USER_MODE                                                           \
    "adr x9, 1f; msr vbar_el1, x9; mov x9, sp; msr sp_el0, x9; msr spsr_el1, xzr\n" \
    "msr elr_el1, %1; isb; eret\n"                                                  \
    ".balign 2048; 1: .skip 1024; mrs %0, esr_el1; lsr %0, %0, #26"
#define SCRATCH "x9"
#else
#define SYSTEM_CALL "ecall"
#define CAUSE_SYSTEM_CALL 8
#define CALL_IN_USER_MODE                                                            \
    "li t0, -1; csrw pmpaddr0, t0; csrwi pmpcfg0, 0x1f; la t0, 1f; csrw mtvec, t0\n" \
    "csrw mstatus, zero; csrw mepc, %1; mret\n"                                      \
    ".balign 4; 1: csrr %0, mcause"
#define SCRATCH "t0"
#endif

static volatile bool pending = true;

static void in_user_mode(void)
{
    pending = lull_port_interrupt_pending();
    __asm__ volatile(SYSTEM_CALL : : : "memory");
}

static NOINLINE _Noreturn void conclude(uintptr_t cause)
{
    report(cause == CAUSE_SYSTEM_CALL && !pending, "lull_port_interrupt_pending does not trap");
    power_off(finish());
}

int main(void)
{
    uintptr_t cause;
    __asm__ volatile(CALL_IN_USER_MODE : "=r"(cause) : "r"(in_user_mode) : SCRATCH, "memory");
    conclude(cause);
}
