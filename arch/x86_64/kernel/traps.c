#include "traps.h"

#include "apic.h"

#include <hal/cpu.h>
#include <hal/kernel.h>
#include <hal/smp.h>

#define INTERRUPT_GATE 0x8e00

struct gate {
    uint16_t offset_low;
    uint16_t selector;
    uint16_t flags;
    uint16_t offset_middle;
    uint64_t offset_high;
};

struct __attribute__((packed)) table_pointer {
    uint16_t limit;
    const void *base;
};

/* Already marked as accessed, so that the CPU never writes here. */
static const uint64_t segments[] = {
    [CODE_SELECTOR / 8] = 0x00af9b000000ffff,
    [DATA_SELECTOR / 8] = 0x00cf93000000ffff,
};
static struct gate gates[VECTOR_COUNT];

/* Handlers run masked, so they do not nest. */
static volatile bool in_handler[MAX_CPUS];

static inline void load_tables(void)
{
    const struct table_pointer gdt = {sizeof(segments) - 1, segments};
    const struct table_pointer idt = {sizeof(gates) - 1, gates};
    __asm__ volatile("lgdt %0; lidt %1" : : "m"(gdt), "m"(idt) : "memory");
    load_segments();
}

void traps_start(void)
{
    for (size_t vector = 0; vector < VECTOR_COUNT; vector++) {
        const uintptr_t stub = (uintptr_t)trap_stubs + vector * TRAP_STUB_SIZE;
        gates[vector] = (struct gate){(uint16_t)stub, CODE_SELECTOR, INTERRUPT_GATE,
                                      (uint16_t)(stub >> 16), stub >> 32};
    }
    load_tables();
}

static const char *cause_of(uintptr_t vector)
{
    static const char *const causes[VECTOR_COUNT] = {
        [0] = "divide error",        [2] = "non-maskable interrupt",
        [3] = "breakpoint",          [6] = "invalid opcode",
        [8] = "double fault",        [12] = "stack fault",
        [13] = "general protection", [14] = "page fault",
    };
    return causes[vector] ? causes[vector] : "unexpected vector";
}

_Noreturn static void report_fault(const struct frame *frame)
{
    static const char *const names[FRAME_WORDS + 1] = {
        "rax", "rbx", "rcx", "rdx",    "rsi",   "rdi", "rbp", "r8",     "r9",  "r10", "r11", "r12",
        "r13", "r14", "r15", "vector", "error", "rip", "cs",  "rflags", "rsp", "ss",  "cr2"};
    uintptr_t values[FRAME_WORDS + 1];
    for (size_t i = 0; i < FRAME_WORDS; i++)
        values[i] = frame->words[i];
    __asm__ volatile("mov %%cr2, %0" : "=r"(values[FRAME_WORDS]));
    kernel_fault(cause_of(frame->words[FRAME_VECTOR]), names, values, FRAME_WORDS + 1);
}

#ifdef LULL_SMP
void traps_start_on_other_cpu(void)
{
    load_tables();
}

/* These two may end a nap in masked code, or in a handler, so the kernel must not hear of them. */
static bool is_unseen(const struct frame *frame)
{
    const uintptr_t vector = frame->words[FRAME_VECTOR];
    return vector == VECTOR_NAP || vector == VECTOR_SPURIOUS;
}

__attribute__((used)) void trap_resume(const struct frame *frame)
{
    if (frame->words[FRAME_VECTOR] == VECTOR_NAP)
        apic_end_interrupt();
    if (!is_unseen(frame))
        kernel_resume();
}
#endif

/* Only assembly calls this, which link-time optimisation does not see. */
__attribute__((used)) struct frame *trap(struct frame *frame)
{
#ifdef LULL_SMP
    if (is_unseen(frame))
        return frame;
#endif
    in_handler[cpu_number()] = true;
    switch (frame->words[FRAME_VECTOR]) {
    case VECTOR_TIMER:
        apic_end_interrupt();
        if (kernel_tick())
            frame = kernel_switch(frame);
        break;
#ifdef LULL_SMP
    case VECTOR_POKE:
        apic_end_interrupt();
        if (kernel_interrupted())
            frame = kernel_switch(frame);
        break;
#endif
    case VECTOR_SWITCH:
        frame = kernel_switch(frame);
        break;
    case VECTOR_SPURIOUS:
        break;
    default:
        report_fault(frame);
    }
    in_handler[cpu_number()] = false;
    return frame;
}

bool cpu_in_handler(void)
{
    return cpu_own_flag(in_handler);
}
