/* What Lull asks of the system around it. The library has a weak default for each function, right
 * for a program with one thread; a port defines those that differ.
 *
 * Lull may have its lock when it calls these, so none may make a call that waits for Lull's lock.
 */
#ifndef LULL_PORT_H
#define LULL_PORT_H

#include <lull/thread.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Called last in lull_init. Attaches the calling thread, switches to it, and adds the static data
 * as roots. The default takes their bounds from linker/lull.ld. */
lull_status lull_port_start(void);

/* Masks every interrupt that may use the heap or switch threads, and returns what unmask needs to
 * put things back as they were. Pairs nest, in threads and in handlers. */
uintptr_t lull_port_mask(void);
void lull_port_unmask(uintptr_t saved);

/* Optional. Whether an interrupt waits for lull_port_unmask, so that an idle round can give way to
 * it. The default asks the CPU in privileged Cortex-M code, where under BASEPRI it sees only
 * SysTick, and with the default mask on AArch64 and RISC-V. Elsewhere it is false. */
bool lull_port_interrupt_pending(void);

enum lull_hold {
    /* Keep every other heap thread from running, with interrupts left on. The default does
     * nothing. Asked for around each slice and slow path. If it fails, lull_thread_switch panics.
     */
    LULL_HOLD_THREADS,
    /* Also keep off the handlers that call lull_handler_ran. The default masks interrupts. Asked
     * for inside the former, and only after such a handler has spoilt a forced round. In a Linux
     * process it blocks signals, and is also asked for in each masked round. */
    LULL_HOLD_HANDLERS
};

/* Never called from a handler, and never nested for the same `whom`. */
void lull_port_hold(enum lull_hold whom);
void lull_port_release(enum lull_hold whom);

/* True in an interrupt handler. If it is always false, a handler's call is served as one of the
 * thread that it interrupted, or refused if that is inside Lull. */
bool lull_port_in_handler(void);

/* Lull cannot go on without risking a live object. Must not return. The default logs the message,
 * leaves it in `lull_panic_message` for a debugger, and traps. */
__attribute__((noreturn)) void lull_port_panic(const char *message);
extern const char *volatile lull_panic_message;

/* Optional. A count that never goes back, in any unit; the default is always 0. */
uint64_t lull_port_clock(void);

/* Optional. That count's rate, so that reports can give microseconds; the default is 0, unknown. */
uint32_t lull_port_clock_khz(void);

/* Optional. Takes a piece of a line, which ends with '\n'; the default drops it. */
void lull_port_log(const char *text);

/* Optional. Calls `visit` for each stretch of writable static data, roots or not, so that the audit
 * in <lull/debug.h> can find pointers that lie in no root. The default asks linker/lull.ld. */
typedef void lull_range_visitor(const void *start, size_t size, void *arg);
void lull_port_statics(lull_range_visitor *visit, void *arg);

/* Optional, on bare metal. The self-test has found this section outside the roots, and fails unless
 * you return true: the program will add it as a root or a bank, or it holds no pointer. */
bool lull_port_section_is_handled(const char *name);

#ifdef __cplusplus
}
#endif
#endif
