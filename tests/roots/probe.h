/* Whether a slot keeps an object alive, for programs with no C library. */
#ifndef TESTS_ROOTS_PROBE_H
#define TESTS_ROOTS_PROBE_H

#include <lull.h>
#include <lull/port.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

/* Returns the complement of the new object's address, which keeps nothing alive. */
static NOINLINE uintptr_t plant(void *volatile *slot)
{
    *slot = lull_alloc(24);
    return ~(uintptr_t)*slot;
}

static NOINLINE void scrub_stack(void)
{
    volatile uintptr_t words[200];
    for (size_t i = 0; i < LULL_COUNT(words); i++)
        words[i] = 0;
}

static NOINLINE bool is_allocated(uintptr_t hidden)
{
    return lull_base((void *)~hidden) != NULL;
}

static NOINLINE bool survives(uintptr_t hidden)
{
    scrub_stack();
    lull_collect();
    return is_allocated(hidden);
}

/* The second half shows that nothing but the slot kept the object: not the pool, for one. */
static inline bool is_root(void *volatile *slot)
{
    const uintptr_t hidden = plant(slot);
    const bool kept = survives(hidden);
    *slot = NULL;
    return kept && !survives(hidden);
}

#endif
