/* Puts an unexpected trap into words. */
#include "csr.h"
#include "frame.h"
#include <hal/kernel.h>

enum {
    GENERAL = REGISTERS,
    COUNT = GENERAL + 3
};

/* pc takes the place of x0. */
static const char *const names[COUNT] = {"pc",     "ra",    "sp",  "gp",  "tp", "t0", "t1", "t2",
                                         "s0",     "s1",    "a0",  "a1",  "a2", "a3", "a4", "a5",
#if REGISTERS > 16
                                         "a6",     "a7",    "s2",  "s3",  "s4", "s5", "s6", "s7",
                                         "s8",     "s9",    "s10", "s11", "t3", "t4", "t5", "t6",
#endif
                                         "status", "cause", "tval"};

static const char *describe(uintptr_t cause)
{
    static const char *const exceptions[] = {"misaligned instruction", "instruction access fault",
                                             "illegal instruction",    "breakpoint",
                                             "misaligned load",        "load access fault",
                                             "misaligned store",       "store access fault"};
    if (cause < sizeof exceptions / sizeof exceptions[0])
        return exceptions[cause];
    return cause > UINTPTR_MAX >> 1 ? "unexpected interrupt" : "unexpected exception";
}

void cpu_report_fault(const struct frame *frame)
{
    uintptr_t cause = CSR_READ(CSR(cause));
    uintptr_t values[COUNT] = {frame->pc, [GENERAL] = frame->status, cause, CSR_READ(CSR(tval))};
    for (size_t i = 1; i < GENERAL; i++)
        values[i] = frame->x[i];
    kernel_fault(describe(cause), names, values, COUNT);
}
