/* What arch/ and boot/ call in the portable kernel. */
#ifndef HAL_KERNEL_H
#define HAL_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Call with the console and the fault vectors working and interrupts masked, in thread mode, on the
 * stack between lull_port_stack_low and _high (linker/lull.ld). The caller becomes the first
 * thread. Boot code may have called lull_init already; the kernel then adds the banks to that heap.
 */
_Noreturn void kernel_main(void);

/* Call from the timer's handler. True asks for kernel_switch, before the interrupted thread runs
 * again: on the way out of this handler, or from a pended one. */
bool kernel_tick(void);

/* Takes the stack pointer of the context just saved, and returns that of the one to resume, which
 * may be the same. Call it as a handler, with interrupts masked. */
void *kernel_switch(void *sp);

/* Prints the cause and `count` named registers, and fails the run. */
_Noreturn void kernel_fault(const char *cause, const char *const names[], const uintptr_t values[],
                            size_t count);

/* Prints a message and fails the run. Needs only the console. Formats: %s, %.*s, %c, %p, %%, and
 * %d, %u or %x with an optional width and l, ll or z. */
__attribute__((format(printf, 1, 2))) _Noreturn void kernel_panic(const char *format, ...);

#endif
