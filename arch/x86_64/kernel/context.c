#include "traps.h"

#include <hal/cpu.h>

#define INTERRUPTS_ON 0x202

void *cpu_context_create(void *stack, size_t size, void (*entry)(void *arg), void *arg)
{
    /* A function expects to start just below an aligned address, at its return address. */
    uintptr_t *top = (uintptr_t *)((char *)stack + size);
    top[-1] = 0;

    struct frame *frame = (struct frame *)(top - 2) - 1;
    *frame = (struct frame){.words = {
                                [FRAME_RDI] = (uintptr_t)arg,
                                [FRAME_RIP] = (uintptr_t)entry,
                                [FRAME_CS] = CODE_SELECTOR,
                                [FRAME_RFLAGS] = INTERRUPTS_ON,
                                [FRAME_RSP] = (uintptr_t)&top[-1],
                                [FRAME_SS] = DATA_SELECTOR,
                            }};
    return frame;
}

void cpu_switch(void)
{
    __asm__ volatile("int %0" : : "i"(VECTOR_SWITCH) : "memory");
}

/* sti takes effect one instruction late, so no interrupt can slip in before the halt. */
void cpu_halt(void)
{
    __asm__ volatile("sti; hlt; cli" : : : "memory");
}
