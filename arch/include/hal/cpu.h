/* What the portable kernel needs from a CPU, and arch/<cpu>/kernel/ supplies.
 *
 * A thread that is not running is one stack pointer: every register that it can use, floating-point
 * ones too, lies on its stack at or above that address. Handlers may run on the interrupted stack
 * or on their own. The kernel masks interrupts with the library's lull_port_mask. */
#ifndef HAL_CPU_H
#define HAL_CPU_H

#include <stdbool.h>
#include <stddef.h>

/* Builds a context at the top of a stack, whose ends are aligned to two pointers, and returns its
 * stack pointer. It will call `entry(arg)` with interrupts unmasked; `entry` never returns. Every
 * other register starts as zero. */
void *cpu_context_create(void *stack, size_t size, void (*entry)(void *arg), void *arg);

/* Saves the caller's context, calls kernel_switch, and returns once the caller is chosen again.
 * Only from a thread with interrupts unmasked, so a pended exception will do as well as a trap. */
void cpu_switch(void);

/* Sleeps until an interrupt is pending, even one that was raised before the call. Interrupts are
 * masked on entry and on return; the handler may run inside, or when the caller unmasks. */
void cpu_halt(void);

/* True inside kernel_tick, kernel_switch and kernel_fault. */
bool cpu_in_handler(void);

#endif
