/* Breaks a sound port from outside, on any CPU, by wrapping its functions at link time. */
#ifndef TESTS_BROKEN_PORT_FAULTS_H
#define TESTS_BROKEN_PORT_FAULTS_H

#include "../kernel/test.h"

#include <lull/cpu.h>

/* Declares real_NAME, the function itself, and wrap_NAME, which every other file calls instead. */
#define WRAP(name)                                         \
    __typeof__(name) real_##name __asm__("__real_" #name); \
    __typeof__(name) wrap_##name __asm__("__wrap_" #name)

#define NO_REGISTER (~0U)

/* From now on, a scan of a thread that collects, or of one that is preempted, misses what the
 * probes of <lull/cpu.h> put into that register. */
void leave_out_when_collecting(unsigned index);
void leave_out_when_preempted(unsigned index);

/* Changes each word of a stack from one hidden value to another, and returns how many it found. */
unsigned replace_words(const void *low, const void *high, uintptr_t from, uintptr_t to);

WRAP(lull_cpu_spill);

#endif
