/* Threads and exceptions at EL1. */
#include "frame.h"
#include "sysreg.h"
#include <hal/cpu.h>
#include <hal/kernel.h>
#include <hal/smp.h>

enum {
    VECTOR_SYNCHRONOUS = 4,
    VECTOR_IRQ = 5
}; /* both from EL1, on its own stack pointer */
enum {
    CLASS_SVC = 0x15
};
enum {
    PSTATE_EL1H_UNMASKED = 5
};

static volatile bool in_handler[MAX_CPUS];

void *cpu_context_create(void *stack, size_t size, void (*entry)(void *arg), void *arg)
{
    struct frame *frame = (struct frame *)((char *)stack + size) - 1;
    *frame = (struct frame){
        .x = {(uintptr_t)arg}, .pc = (uintptr_t)entry, .pstate = PSTATE_EL1H_UNMASKED};
    return frame;
}

void cpu_switch(void)
{
    __asm__ volatile("svc #0" : : : "memory");
}

void cpu_halt(void)
{
    __asm__ volatile("dsb sy; wfi" : : : "memory");
}

bool cpu_in_handler(void)
{
    return cpu_own_flag(in_handler);
}

static bool wants_switch(const struct frame *frame, unsigned vector)
{
    if (vector == VECTOR_IRQ)
        return board_interrupt();
    if (vector != VECTOR_SYNCHRONOUS || SYSREG_READ(esr_el1) >> 26 != CLASS_SVC)
        cpu_report_fault(frame, vector);
    return true;
}

struct frame *cpu_trap(struct frame *frame, unsigned vector)
{
    in_handler[cpu_number()] = true;
    if (wants_switch(frame, vector))
        frame = kernel_switch(frame);
    in_handler[cpu_number()] = false;
    return frame;
}
