/* The parts of the core that every Cortex-M has in common. */
#ifndef CORTEX_M_SYSTEM_H
#define CORTEX_M_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define ICSR REGISTER(0xe000ed04)
#define ICSR_PENDSVSET (1U << 28)

#define SHPR3 REGISTER(0xe000ed20)
#define SHPR3_PENDSV_LOWEST (0xffU << 16)

/* What the CPU pushes on taking an exception. For a thread that has used the FPU, it leaves room
 * above this for s0-s15, but fills it only when a handler uses the FPU too. */
struct exception_frame {
    uintptr_t r0, r1, r2, r3, r12, lr, pc, xpsr;
};

/* In a handler, lr holds EXC_RETURN, which says where the frame is and what is in it. */
#define EXC_RETURN_THREAD_PSP 0xffffffbcU
#define EXC_RETURN_SECURE 0x41U /* set also on a CPU before ARMv8-M */
#define EXC_RETURN_NO_FPU (1U << 4)

static inline uint32_t active_exception(void)
{
    uint32_t number;

    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    return number;
}

/* With stack limits, the CPU faults before a push goes below PSPLIM or MSPLIM. */
#ifdef __ARM_ARCH_8M_MAIN__
#define HAS_STACK_LIMITS 1
#else
#define HAS_STACK_LIMITS 0
#endif

#if __ARM_ARCH >= 8
/* TT tells only secure code that an address is secure. */
static inline bool runs_secure(void)
{
    uint32_t attributes;

    __asm__("tt %0, %1" : "=r"(attributes) : "r"(&attributes));
    return attributes & 1U << 22;
}
#endif

/* Moves the caller's stack to PSP, and gives MSP to the handlers. Their stack lies right below
 * the caller's. Call it once, masked. */
void cpu_start(void *handler_stack, size_t size);

/* picolibc's vector table names these. */
void arm_pendsv_isr(void);
void arm_systick_isr(void);
void arm_hardfault_isr(void);
void arm_nmi_isr(void);
void arm_svc_isr(void);

#endif
