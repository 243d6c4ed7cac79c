/* Puts an unexpected exception into words. */
#include "cp15.h"
#include "frame.h"
#include <hal/kernel.h>

enum {
    GENERAL = 13,
    COUNT = GENERAL + 6,
    DFSR_WRITE = 1 << 11
};

static const char *const names[COUNT] = {"r0", "r1", "r2",   "r3",   "r4",  "r5",  "r6",
                                         "r7", "r8", "r9",   "r10",  "r11", "r12", "sp",
                                         "lr", "pc", "cpsr", "dfsr", "dfar"};

static const char *cause(unsigned vector)
{
    switch (vector) {
    case VECTOR_UNDEFINED:
        return "undefined instruction";
    case VECTOR_PREFETCH_ABORT:
        return "prefetch abort";
    case VECTOR_DATA_ABORT:
        return CP15_READ(DFSR) & DFSR_WRITE ? "data abort on a write" : "data abort on a read";
    default:
        return "unexpected FIQ";
    }
}

void cpu_report_fault(const struct frame *frame, unsigned vector)
{
    /* vectors.S took an undefined instruction to be four bytes behind lr. */
    const bool is_short = vector == VECTOR_UNDEFINED && frame->cpsr & CPSR_THUMB;
    uintptr_t values[COUNT] = {[GENERAL] = (uintptr_t)(frame + 1),
                               frame->lr,
                               frame->pc + (is_short ? 2 : 0),
                               frame->cpsr,
                               CP15_READ(DFSR),
                               CP15_READ(DFAR)};
    for (size_t i = 0; i < GENERAL; i++)
        values[i] = frame->r[i];
    kernel_fault(cause(vector), names, values, COUNT);
}
