/* Reports an exception that nothing expects. The configurable faults stay disabled, so each one
 * arrives as a hard fault. */
#include "system.h"
#include <hal/kernel.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    NMI = 2,
    SVCALL = 11
};

#define IS_IN_SRAM(address) ((uintptr_t)(address) >> 29 == 1)
#define XPSR_PADDED (1U << 9)
#define FPU_FRAME_SIZE (18 * sizeof(uint32_t))

#define CFSR_STACKING_FAILED (1U << 4 | 1U << 12)
#define CFSR_STACK_LIMIT (1U << 20)

/* The M0 does not record why it faulted. */
#if __ARM_ARCH_ISA_THUMB >= 2
#define CFSR REGISTER(0xe000ed28)
#define BFAR REGISTER(0xe000ed38)
#define STATUS_NAMES "cfsr", "bfar"
#else
#define CFSR 0
#define BFAR 0
#define STATUS_NAMES
#endif

/* What arm_hardfault_isr pushes. */
struct entry {
    uintptr_t r8, r9, r10, r11, r4, r5, r6, r7, exc_return;
};

static const char *cause(void)
{
    static const struct {
        uint32_t bits;
        const char *text;
    } causes[] = {
        {1U << 0 | 1U << 8, "bad instruction address"},
        {1U << 1 | 1U << 9 | 1U << 10, "bad data address"},
        {1U << 16, "undefined instruction"},
        {1U << 17, "jump to an even address"},
        {1U << 18, "bad exception return"},
        {1U << 19, "no coprocessor"},
        {1U << 24, "unaligned access"},
    };

    if (active_exception() == NMI)
        return "non-maskable interrupt";
    if (active_exception() == SVCALL)
        return "supervisor call";
    for (size_t i = 0; i < COUNT(causes); i++) {
        if (CFSR & causes[i].bits)
            return causes[i].text;
    }
    return "hard fault";
}

static uintptr_t sp_before(const struct exception_frame *frame, uintptr_t exc_return)
{
    return (uintptr_t)(frame + 1) + (exc_return & EXC_RETURN_NO_FPU ? 0 : FPU_FRAME_SIZE) +
           (frame->xpsr & XPSR_PADDED ? sizeof(uint32_t) : 0);
}

_Noreturn void report_fault(const struct exception_frame *frame, const struct entry *entry);
__attribute__((used)) _Noreturn void report_fault(const struct exception_frame *frame,
                                                  const struct entry *entry)
{
    static const char *const names[] = {"r0",  "r1", "r2", "r3", "r4",   "r5",
                                        "r6",  "r7", "r8", "r9", "r10",  "r11",
                                        "r12", "sp", "lr", "pc", "xpsr", STATUS_NAMES};

    const uint32_t status = CFSR;
    if (status & CFSR_STACK_LIMIT)
        kernel_panic("stack overflow at the limit %p", (const void *)frame);

    /* Reading a frame that could not be written would lock the CPU up. */
    if (CFSR & CFSR_STACKING_FAILED || !IS_IN_SRAM(frame))
        kernel_panic("bad stack pointer %p", (const void *)frame);

    const uintptr_t values[] = {frame->r0,   frame->r1,
                                frame->r2,   frame->r3,
                                entry->r4,   entry->r5,
                                entry->r6,   entry->r7,
                                entry->r8,   entry->r9,
                                entry->r10,  entry->r11,
                                frame->r12,  sp_before(frame, entry->exc_return),
                                frame->lr,   frame->pc,
                                frame->xpsr, CFSR,
                                BFAR};
    kernel_fault(cause(), names, values, COUNT(names));
}

/* The handlers' stack may be what has overflowed. The report then needs the RAM below it. */
#if HAS_STACK_LIMITS
#define LIFT_LIMIT "    movs r0, #0\n    msr msplim, r0\n"
#else
#define LIFT_LIMIT ""
#endif

/* Bit 2 of EXC_RETURN says which stack holds the frame. The last push keeps MSP aligned. */
__attribute__((naked)) void arm_hardfault_isr(void)
{
    __asm__(".syntax unified\n" LIFT_LIMIT);
    __asm__(".syntax unified\n"
            "    mrs r0, psp\n"
            "    mov r1, lr\n"
            "    lsls r1, r1, #29\n"
            "    bmi 1f\n"
            "    mov r0, sp\n"
            "1:  push {r4-r7, lr}\n"
            "    mov r4, r8\n"
            "    mov r5, r9\n"
            "    mov r6, r10\n"
            "    mov r7, r11\n"
            "    push {r4-r7}\n"
            "    mov r1, sp\n"
            "    push {r1}\n"
            "    bl report_fault\n");
}

__attribute__((alias("arm_hardfault_isr"))) void arm_nmi_isr(void);
__attribute__((alias("arm_hardfault_isr"))) void arm_svc_isr(void);
