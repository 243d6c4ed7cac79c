/* Puts an unexpected exception into words. */
#include "frame.h"
#include "sysreg.h"
#include <hal/kernel.h>

enum {
    GENERAL = 31,
    COUNT = GENERAL + 5
};

static const char *const names[COUNT] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",   "x10", "x11",
    "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",  "x22", "x23",
    "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "pc",  "spsr", "esr", "far"};

static const char *synchronous_cause(uint64_t syndrome)
{
    switch (syndrome >> 26 & 0x3f) {
    case 0x00:
        return "undefined instruction";
    case 0x07:
        return "floating-point or SIMD instruction, with the unit off";
    case 0x21:
        return "instruction abort";
    case 0x22:
        return "misaligned pc";
    case 0x25:
        return syndrome & 1 << 6 ? "data abort on a write" : "data abort on a read";
    case 0x26:
        return "misaligned stack pointer";
    case 0x3c:
        return "breakpoint";
    default:
        return "synchronous exception";
    }
}

void cpu_report_fault(const struct frame *frame, unsigned vector)
{
    static const char *const asynchronous[] = {"unexpected IRQ", "unexpected FIQ", "system error"};
    uint64_t syndrome = SYSREG_READ(esr_el1);
    uintptr_t values[COUNT] = {
        [GENERAL] = frame->sp, frame->pc, frame->pstate, syndrome, SYSREG_READ(far_el1)};
    for (size_t i = 0; i < GENERAL; i++)
        values[i] = frame->x[i];
    unsigned kind = vector % 4;
    kernel_fault(kind == 0 ? synchronous_cause(syndrome) : asynchronous[kind - 1], names, values,
                 COUNT);
}
