/* The assembly in arch/, when a flag has changed how C passes arguments. */
#include "../report.h"
#include "process.h"
#include <lull/cpu.h>

#define HIDDEN (~(uintptr_t)0x5afe0000)

static const void *frame;
static bool found;

/* Kept out of any register, where the spill would find it. */
static volatile uintptr_t hidden;

static void search(void *result, const void *sp)
{
    for (const volatile uintptr_t *at = sp; at < (const uintptr_t *)frame; at++)
        *(bool *)result |= ~*at == hidden;
}

static void spill_and_search(void)
{
    lull_cpu_spill(search, &found);
}

static NOINLINE bool spill_has_each_callee_saved(void)
{
    bool all = true;
    frame = __builtin_frame_address(0);
    for (unsigned index = 0; index < lull_cpu_callee_saved_count; index++) {
        hidden = HIDDEN - index;
        found = false;
        lull_cpu_call_holding(index, hidden, spill_and_search);
        all &= found;
    }
    return all;
}

static int run(void)
{
    report(spill_has_each_callee_saved(), "the spill pushes each callee-saved register");
    report(!lull_cpu_can_mask(), "the default mask is refused in ring 3");
    return finish();
}
