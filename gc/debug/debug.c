/* The debug build's panics and warnings, and its part in lull_verify and lull_shutdown. */
#include "debug.h"
#include "../base/print.h"
#include "../inspect/verify.h"
#include "../plan/incremental/cycle.h"
#include <lull/debug.h>

enum {
    MOST_WARNINGS_LOGGED = 32
};

static SHARED size_t warnings; /* changed with the mask held */

void lull_debug_damage(const struct lull_fault *fault)
{
    lull_log("lull: %s, at %p", fault->what, fault->where);
    if (fault->type)
        lull_log(" (%s)", fault->type);
    lull_log("\n");
    lull_port_panic(fault->what);
}

bool lull_debug_warns(void)
{
    word saved = mask();
    size_t earlier = warnings++;
    unmask(saved);
    if (earlier == MOST_WARNINGS_LOGGED)
        lull_log("lull: further warnings are only counted\n");
    return earlier < MOST_WARNINGS_LOGGED;
}

/* The count of cycles by which all that was garbage at the last free is gone. */
static size_t dangling_until;

void lull_debug_note_free(void)
{
    dangling_until = cycle_that_reclaims_all();
}

bool lull_debug_garbage_may_dangle(void)
{
    return lull_cycle.counters.cycles < dangling_until;
}

size_t lull_debug_warnings(void)
{
    return warnings;
}

bool lull_debug_verify(struct lull_fault *fault)
{
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        for (granule at = bank->floor; at < bank->end; at = block_end(bank, at)) {
            struct object object = {bank, at};
            if (block_is_object(bank, at) && !lull_debug_fence_is_intact(&object, fault))
                return false;
            if (block_is_free(bank, at) && !lull_debug_free_block_is_intact(bank, at, fault))
                return false;
        }
    }
    return true;
}

void lull_debug_forget_bank(const struct bank *bank)
{
    for (enum side side = 0; side <= LARGE_SIDE; side++) {
        struct extent touched = touched_side(bank, side);
        LULL_CPU_ALLOW(address_of(touched.start), length_of(touched) * GRANULE_BYTES);
    }
}

void lull_debug_shutdown(void)
{
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        lull_debug_forget_bank(bank);
    lull_debug_forget_objects();
    warnings = 0;
    dangling_until = 0;
}
