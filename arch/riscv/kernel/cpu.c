/* Threads and traps, in machine or supervisor mode. */
#include "csr.h"
#include "frame.h"
#include <hal/cpu.h>
#include <hal/kernel.h>
#include <hal/smp.h>

#define CAUSE_TIMER (~(UINTPTR_MAX >> 1) | INTERRUPT_TIMER)
#define CAUSE_POKE (~(UINTPTR_MAX >> 1) | INTERRUPT_SOFTWARE)
enum {
    A0 = 10
};

static volatile bool in_handler[MAX_CPUS];

void *cpu_context_create(void *stack, size_t size, void (*entry)(void *arg), void *arg)
{
    /* The ABI wants 16 bytes of alignment even on RV32. */
    char *top = (char *)stack + size;
    struct frame *frame = (struct frame *)(top - (uintptr_t)top % 16) - 1;
    uintptr_t status = CSR_READ(CSR(status)) & ~(uintptr_t)STATUS_ENABLED;
    *frame = (struct frame){.x[A0] = (uintptr_t)arg,
                            .pc = (uintptr_t)entry,
                            .status = status | STATUS_PREVIOUS_MODE | STATUS_WAS_ENABLED};
    return frame;
}

void cpu_halt(void)
{
    __asm__ volatile("wfi" : : : "memory");
}

bool cpu_in_handler(void)
{
    return cpu_own_flag(in_handler);
}

static bool wants_switch(const struct frame *frame)
{
    uintptr_t cause = CSR_READ(CSR(cause));
    if (cause == CAUSE_TIMER)
        return board_interrupt();
#ifdef LULL_SMP
    if (cause == CAUSE_POKE) {
        CSR_CLEAR(CSR(ip), 1 << INTERRUPT_SOFTWARE);
        __asm__ volatile("fence" : : : "memory"); /* lest we read why before we have taken it */
        return kernel_interrupted();
    }
#endif
    if (cause != CAUSE_SWITCH)
        cpu_report_fault(frame);
    return true;
}

struct frame *cpu_trap(struct frame *frame)
{
    in_handler[cpu_number()] = true;
    if (wants_switch(frame))
        frame = kernel_switch(frame);
    in_handler[cpu_number()] = false;
    return frame;
}
