/* What the library needs from each CPU, and arch/<cpu>/lib/ supplies. Programs do not call these.
 *
 * That folder also holds the weak defaults of lull_port_mask, _unmask and _in_handler, and
 * inline.h. The build includes inline.h before each file of the core, and it may define any of:
 *
 *   LULL_CPU_HAS_BIT_SCAN     __builtin_clz and __builtin_ctz need no helper from libgcc
 *   LULL_CPU_HAS_DIVIDE       nor does dividing one word by another
 *   LULL_CPU_FORBID, _ALLOW   (start, size): the debug build's words to a sanitizer
 *   LULL_CPU_ZERO(at, bytes)  a quicker way than a loop to zero more than eight words
 *   LULL_CPU_CLAIM_LINE(at)   a prefetch for writing, if __builtin_prefetch's is not one
 *   LULL_CPU_PREFETCH_DEPTH   objects that the marker fetches ahead, a power of two; 1 by default
 */
#ifndef LULL_CPU_H
#define LULL_CPU_H

#include <lull/internal/compiler.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Pushes every callee-saved register, floating-point ones too, and calls `body` with the lowest
 * address that it pushed to. */
void lull_cpu_spill(void (*body)(void *arg, const void *sp), void *arg);

/* The rest serves the self-test. Each probe takes the complement of a pointer, and keeps the
 * pointer itself in register `index` and nowhere else. */

/* Every register that can hold a pointer, callee-saved ones first. */
extern const char *const lull_cpu_register_names[];
extern const unsigned lull_cpu_callee_saved_count;
extern const unsigned lull_cpu_register_count;

/* Holds it in a callee-saved register while it calls `callee`. */
void lull_cpu_call_holding(unsigned index, uintptr_t hidden, void (*callee)(void));

/* Holds it in any register, sets `*stage` to 1, and spins until something else makes that 2. */
void lull_cpu_spin_holding(unsigned index, uintptr_t hidden, volatile uint32_t *stage);

#ifdef __cplusplus
}
#endif
#endif
