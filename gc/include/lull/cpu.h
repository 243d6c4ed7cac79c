/* What the library needs from each CPU, and arch/<cpu>/lib/ supplies. Programs do not call these,
 * and none waits for Lull's lock.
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
 *   LULL_CPU_CONVENTION       the assembly's calling convention, where a flag can change C's
 *   LULL_CPU_ENTER_CONVENTION that of lull_cpu_enter, if it differs
 *   LULL_CPU_MASK_WORKS()     whether the default mask does, in the mode that the caller runs in
 *   LULL_CPU_SWITCHES_LAZILY  there is a lull_cpu_visit_lazy
 *   LULL_CPU_ENTERS           there is a lull_cpu_enter
 */
#ifndef LULL_CPU_H
#define LULL_CPU_H

#include <lull/port.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef LULL_CPU_CONVENTION
#define LULL_CPU_CONVENTION
#endif
#ifndef LULL_CPU_ENTER_CONVENTION
#define LULL_CPU_ENTER_CONVENTION LULL_CPU_CONVENTION
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Pushes every callee-saved register, floating-point ones too, and any that a platform may reserve.
 * Then calls `body` with the lowest address that it pushed to. */
LULL_CPU_CONVENTION void lull_cpu_spill(void (*body)(void *arg, const void *sp), void *arg);

/* Calls lull_cpu_spill with an array of the three words, in a frame that has no padding. Then it
 * zeroes as many pairs of words below the array as its second word now says, and returns the first,
 * of which it leaves no copy. The second name is for callers that return a bool, so that they can
 * jump to it. */
LULL_CPU_ENTER_CONVENTION void *lull_cpu_enter(void (*body)(void *words, const void *sp),
                                               uintptr_t first, uintptr_t second, uintptr_t third);
LULL_CPU_ENTER_CONVENTION bool lull_cpu_enter_to_ask(void (*body)(void *words, const void *sp),
                                                     uintptr_t first, uintptr_t second,
                                                     uintptr_t third);

/* A lazy switch turns the floating-point unit off, and leaves a thread's values in it. This visits
 * those, or has the kernel save them, so call it before reading that thread's `registers`. It sees
 * only the calling CPU. Returns how many words it read. */
#ifdef LULL_CPU_SWITCHES_LAZILY
size_t lull_cpu_visit_lazy(void (*visit)(void *arg, uintptr_t value), void *arg);
#else
#define lull_cpu_visit_lazy(visit, arg) ((void)(visit), (void)(arg), (size_t)0)
#endif

/* The default of lull_port_mask, under a name that a port does not replace. */
uintptr_t lull_default_mask(void);

static inline bool lull_mask_is_default(void)
{
    uintptr_t (*linked)(void) = lull_port_mask;
    __asm__("" : "+r"(linked)); /* a compiler may take two names for two functions */
    return linked == lull_default_mask;
}

/* The same for a clock that stands still, which is the default on bare metal. */
uint64_t lull_default_clock(void);

static inline bool lull_has_clock(void)
{
    uint64_t (*linked)(void) = lull_port_clock;
    __asm__("" : "+r"(linked));
    return linked != lull_default_clock;
}

__attribute__((always_inline)) static inline bool lull_cpu_can_mask(void)
{
#ifdef LULL_CPU_MASK_WORKS
    return !lull_mask_is_default() || LULL_CPU_MASK_WORKS();
#else
    return true;
#endif
}

/* The rest serves the self-test. Each probe takes the complement of a pointer, and keeps the
 * pointer itself in register `index` and nowhere else. */

/* Every register that can hold a pointer, callee-saved ones first. One that a platform may reserve
 * is left out, as the port and the handlers would run with a wrong value in it. */
extern const char *const lull_cpu_register_names[];
extern const unsigned lull_cpu_callee_saved_count;
extern const unsigned lull_cpu_register_count;

/* Holds it in a callee-saved register while it calls `callee`. */
LULL_CPU_CONVENTION void lull_cpu_call_holding(unsigned index, uintptr_t hidden,
                                               void (*callee)(void));

/* Holds it in any register, sets `*stage` to 1, and spins until something else makes that 2. */
LULL_CPU_CONVENTION void lull_cpu_spin_holding(unsigned index, uintptr_t hidden,
                                               volatile uint32_t *stage);

#ifdef __cplusplus
}
#endif
#endif
