/* Shared by the assembly in this folder, which needs no more than the instructions of the M0, and
 * by that in arch/arm/. */
#ifndef LULL_CORTEX_M_THUMB_H
#define LULL_CORTEX_M_THUMB_H

#if __has_attribute(no_stack_protector)
#define LULL_NO_CANARY no_stack_protector
#else
#define LULL_NO_CANARY optimize("no-stack-protector")
#endif

/* A function that is all assembly. Unlike top-level assembly, it stays visible to link-time
 * optimisation. GCC adds canaries, hooks and counters even to a naked function, unless told. */
#define LULL_NAKED                                                          \
    __attribute__((naked, noinline, LULL_NO_CANARY, no_instrument_function, \
                   no_profile_instrument_function))
#define LULL_IN_REGISTER __attribute__((unused))

/* Keeps its argument on a CPU that has s0-s31. The integer vector extension uses them too. */
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
#define LULL_IF_FPU(...) __VA_ARGS__
#else
#define LULL_IF_FPU(...)
#endif

#endif
