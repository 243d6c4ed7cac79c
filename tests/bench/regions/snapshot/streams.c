/* The same streams, with a barrier that logs what each store overwrites. */
#include "marking.h"

#include <lull.h>

/* Without safepoints the load cannot wait for the test: marking could begin between the two. */
#undef LULL_STORE
#define LULL_STORE(lvalue, pointer)                                   \
    do {                                                              \
        struct cell *volatile *const slot = &(lvalue);                \
        struct cell *const value = (pointer);                         \
        struct cell *const old = *slot;                               \
        *slot = value;                                                \
        if (__builtin_expect(LULL_BARRIER_ON(), 0))                   \
            snapshot_barrier(slot, (uintptr_t)old, (uintptr_t)value); \
    } while (0)

#include "../streams.c" /* NOLINT(bugprone-suspicious-include) */
