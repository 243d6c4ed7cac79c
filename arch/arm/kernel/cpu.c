/* Threads and exceptions. */
#include "frame.h"
#include <hal/cpu.h>
#include <hal/kernel.h>

static volatile bool in_handler;

void *cpu_context_create(void *stack, size_t size, void (*entry)(void *arg), void *arg)
{
    struct frame *frame = (struct frame *)((char *)stack + size) - 1;
    const uintptr_t address = (uintptr_t)entry;
    *frame = (struct frame){.r = {(uintptr_t)arg},
                            .pc = address & ~1U,
                            .cpsr = MODE_SYSTEM | (address & 1 ? CPSR_THUMB : 0)};
    return frame;
}

void cpu_switch(void)
{
    __asm__ volatile("svc #0" : : : "memory");
}

void cpu_halt(void)
{
    __asm__ volatile("dsb; wfi" : : : "memory");
}

bool cpu_in_handler(void)
{
    return in_handler;
}

struct frame *cpu_trap(struct frame *frame, unsigned vector)
{
    in_handler = true;
    if (vector != VECTOR_IRQ && vector != VECTOR_SVC)
        cpu_report_fault(frame, vector);
    if (vector == VECTOR_SVC || board_interrupt())
        frame = kernel_switch(frame);
    in_handler = false;
    return frame;
}
