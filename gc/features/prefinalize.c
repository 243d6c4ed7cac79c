/* Pre-finalizers. They run first in the clearing phase, while all garbage is still intact. */
#include "../plan/incremental/cycle.h"
#include "../trace/extension.h"
#include "finalizer_record.h"
#include "resurrection.h"
#include <lull/finalize.h>

static bool run_prefinalizer(struct extension *self, void *scan)
{
    struct finalizer_record *finalizer =
        lull_finalizer_next((struct finalizer_records *)self, scan);
    if (finalizer && finalizer->dead) {
        void (*run)(void *) = finalizer->run;
        lull_finalizer_begin(finalizer);
        lull_callback_begin();
        run(address_of(finalizer->dead));
        lull_callback_end();
        lull_finalizer_end(finalizer);
        /* Its cost is unknown, so charge a whole slice. */
        lull_marker.work += min_of(lull_cycle.config.slice_work, DEFAULT_SLICE_WORK);
    }
    return !finalizer;
}

static const struct feature_model prefinalizers = {
    .ops =
        {.name = "pre-finalizers",
         .rank = RANK_PRE_FINALIZERS,
         .on =
             {[HOOK_CLEAR] = run_prefinalizer, [HOOK_FREE] = lull_finalizer_cancel, RECORD_HOOKS}},
    .size = sizeof(struct finalizer_records),
    .most_tree_bits = 12,
};

lull_status lull_set_prefinalizer(void *object, void (*run)(void *object))
{
    return lull_finalizer_set(&prefinalizers, object, run);
}
