/* Threads run on PSP and handlers on MSP. PendSV switches threads: it has the lowest priority, so
 * it never runs on top of another handler. */
#include "../lib/thumb.h"
#include "system.h"
#include <hal/cpu.h>
#include <hal/kernel.h>

#define XPSR_THUMB (1U << 24)

/* A thread that is switched out. If it has used the FPU, s16-s31 lie between the two parts. */
struct context {
#if HAS_STACK_LIMITS
    uintptr_t stack_limit;
#endif
    uintptr_t r4_to_r7[4];
    uintptr_t exc_return;
    uintptr_t r8_to_r11[4];
    struct exception_frame frame;
};

_Static_assert(offsetof(struct context, frame) == 36 + 4 * HAS_STACK_LIMITS,
               "arm_pendsv_isr relies on this");

#if HAS_STACK_LIMITS
/* The CPU checks only what goes through sp, so PendSV's stores need room below the limit. So does
 * the word at the bottom that the kernel checks. */
static uintptr_t limit_of(const void *stack)
{
    const uintptr_t room = offsetof(struct context, frame) + 17 * sizeof(uint32_t);
    return ((uintptr_t)stack + room + 7) & ~7U;
}

/* A handler does not run on PSP, so the order in which it sets that and its limit is free. */
#define SAVE_LIMIT         \
    "    mrs r1, psplim\n" \
    "    str r1, [r0, #-4]!\n"
#define RESTORE_LIMIT        \
    "    ldr r1, [r0], #4\n" \
    "    msr psplim, r1\n"
#else
#define SAVE_LIMIT ""
#define RESTORE_LIMIT ""
#endif

static uintptr_t return_to_thread(void)
{
#if __ARM_ARCH >= 8
    if (!runs_secure())
        return EXC_RETURN_THREAD_PSP;
#endif
    return EXC_RETURN_THREAD_PSP | EXC_RETURN_SECURE;
}

void cpu_start(void *handler_stack, size_t size)
{
    char *const handler_stack_top = (char *)handler_stack + size;

    SHPR3 = SHPR3_PENDSV_LOWEST;
    __asm__ volatile(".syntax unified\n"
                     "    mov r0, sp\n"
                     "    msr psp, r0\n"
                     "    mrs r0, control\n"
                     "    movs r1, #2\n" /* SPSEL */
                     "    orrs r0, r1\n"
                     "    msr control, r0\n"
                     "    isb\n"
                     "    msr msp, %0\n"
                     :
                     : "r"(handler_stack_top)
                     : "r0", "r1", "cc", "memory");
#if HAS_STACK_LIMITS
    __asm__ volatile("msr msplim, %0\n"
                     "msr psplim, %1"
                     :
                     : "r"(handler_stack), "r"(limit_of(handler_stack_top)));
#endif
}

void *cpu_context_create(void *stack, size_t size, void (*entry)(void *arg), void *arg)
{
    struct context *context = (struct context *)((char *)stack + size) - 1;

    *context = (struct context)
    {
#if HAS_STACK_LIMITS
        .stack_limit = limit_of(stack),
#endif
        .exc_return = return_to_thread(),
        .frame = {.r0 = (uintptr_t)arg, .pc = (uintptr_t)entry & ~1U, .xpsr = XPSR_THUMB},
    };
    return context;
}

#ifdef __ARM_FP
/* The first FPU instruction in a handler makes the CPU fill in s0-s15 above the frame, so after the
 * store all 32 are on the thread's stack. They are then zeroed: a thread that has not used the FPU
 * would inherit them, and keep whatever they point to alive. */
#define SAVE_FPU                  \
    "    tst lr, #16\n"           \
    "    bne 2f\n"                \
    "    vstmdb r0!, {s16-s31}\n" \
    "    adr r1, 1f\n"            \
    "    vldm r1, {s0-s31}\n"     \
    "    b 2f\n"                  \
    "    .balign 4\n"             \
    "1:  .space 128\n"            \
    "2:\n"
#define RESTORE_FPU     \
    "    tst r3, #16\n" \
    "    it eq\n"       \
    "    vldmiaeq r1!, {s16-s31}\n"
#else
#define SAVE_FPU ""
#define RESTORE_FPU ""
#endif

/* The M0 can store only r0-r7 at once, so the high registers go by way of the low ones. */
LULL_NAKED void arm_pendsv_isr(void)
{
    __asm__(".syntax unified\n"
            "    cpsid i\n"
            "    mrs r0, psp\n" SAVE_FPU);
    __asm__(".syntax unified\n"
            "    subs r0, #36\n"
            "    mov r1, r0\n"
            "    stmia r1!, {r4-r7}\n"
            "    mov r3, lr\n"
            "    mov r4, r8\n"
            "    mov r5, r9\n"
            "    mov r6, r10\n"
            "    mov r7, r11\n"
            "    stmia r1!, {r3-r7}\n" SAVE_LIMIT);
    __asm__("    bl switch_from\n" RESTORE_LIMIT);
    __asm__(".syntax unified\n"
            "    mov r1, r0\n"
            "    adds r1, #16\n"
            "    ldmia r1!, {r3-r7}\n"
            "    mov r8, r4\n"
            "    mov r9, r5\n"
            "    mov r10, r6\n"
            "    mov r11, r7\n"
            "    ldmia r0!, {r4-r7}\n" RESTORE_FPU);
    __asm__("    msr psp, r1\n"
            "    cpsie i\n"
            "    bx r3\n");
}

/* Link-time optimisation cannot see a call from assembly, and would drop kernel_switch. */
void *switch_from(void *sp);
__attribute__((used)) void *switch_from(void *sp)
{
    return kernel_switch(sp);
}

/* The barriers make the CPU take PendSV before the caller's next instruction. */
void cpu_switch(void)
{
    ICSR = ICSR_PENDSVSET;
    __asm__ volatile("dsb\n"
                     "isb"
                     :
                     :
                     : "memory");
}

/* A pending interrupt ends WFI even while PRIMASK keeps it from being taken. */
void cpu_halt(void)
{
    __asm__ volatile("dsb\n"
                     "wfi"
                     :
                     :
                     : "memory");
}

bool cpu_in_handler(void)
{
    return active_exception() != 0;
}
