/* Objects that are known only by the complement of their address. */
#ifndef TESTS_CPU_STATE_HIDDEN_H
#define TESTS_CPU_STATE_HIDDEN_H

#include "report.h"

static NOINLINE uintptr_t new_hidden(void)
{
    return ~(uintptr_t)lull_alloc_data(1);
}

static NOINLINE bool is_alive(uintptr_t hidden)
{
    return lull_base((void *)~hidden) != NULL;
}

static NOINLINE void wipe_dead_stack(void)
{
    uintptr_t words[256];
    for (size_t i = 0; i < LULL_COUNT(words); i++)
        ((volatile uintptr_t *)words)[i] = 0;
}

/* Whether an object lives while `hold` has it in a register, and dies afterwards. The second half
 * shows that nothing else kept it. */
static inline bool alone_keeps_object(void (*hold)(unsigned index, uintptr_t hidden),
                                      unsigned index, void (*collect)(void))
{
    const uintptr_t hidden = new_hidden();
    hold(index, hidden);
    wipe_dead_stack();
    collect();
    const bool kept = is_alive(hidden);
    hold(index, ~(uintptr_t)0);
    wipe_dead_stack();
    lull_collect();
    return kept && !is_alive(hidden);
}

#endif
