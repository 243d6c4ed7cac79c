/* Pre-finalizers: the first thing in the clearing phase, while all garbage is still whole. */
#include "ending.h"
#include <lull/finalize.h>

static bool run_prefinalizer(struct extension *self, struct round *round)
{
    struct ending *ending = lull_ending_next((struct endings *)self, round);
    if (ending && ending->dead) {
        void (*run)(void *) = ending->run;
        lull_ending_begin(ending);
        lull_callback_begin();
        run(address_of(ending->dead));
        lull_callback_end();
        lull_ending_end(ending);
        /* Nobody knows what it cost, so it ends the slice. */
        lull_core->marker.work += min_of(lull_core->config.slice_work, DEFAULT_SLICE_WORK);
    }
    return !ending;
}

static const struct feature_model prefinalizers = {
    .hooks = {.rank = RANK_PRE_FINALIZERS, .clear = run_prefinalizer, .forget = lull_ending_forget},
    .size = sizeof(struct endings),
    .most_tree_bits = 12,
};

lull_status lull_set_prefinalizer(void *object, void (*run)(void *object))
{
    return lull_ending_set(&prefinalizers, object, run);
}
