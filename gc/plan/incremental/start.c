/* Starting and stopping the plan. */
#include "../../heap/buffer.h"
#include "../../trace/extension.h"
#include "../../trace/types.h"
#include "../plan.h"

#include "stand_ins.h"
#include "start.h"

struct all_state {
    struct changes changes;
    struct extensions extensions;
    struct pool pool;
    struct marker marker;
    struct type_table types;
    struct roots roots;
    struct cycle cycle;
    struct pacer pacer;
    struct termination termination;
};

OWN_CACHE_LINE _Alignas(uint64_t) struct all_state lull_state;

_Static_assert(offsetof(struct all_state, extensions) == EXTENSIONS_AT &&
                   offsetof(struct all_state, termination) == TERMINATION_AT,
               "in the order of PLACE_STATE");

NOINLINE size_t lull_power_between(size_t value, size_t least, size_t most)
{
    return min_of((size_t)1 << highest_bit(value | least), most);
}

lull_status lull_plan_start(void *base, size_t size)
{
    static const struct lull_config none = {0};
    return start_plan(base, size, &none);
}

void lull_plan_stop(void)
{
    DEBUG_HOOK(lull_debug_shutdown());
    word saved = mask();
    cpus_stop();

    RELEASE(lull_barrier_on, false);
    lull_buffer.room = 0;
    lull_gate.spare_granules = 0;
    buffers_admit(0, 0);
    unmask(saved);
    zero_words(&lull_state, sizeof lull_state);

    lull_epoch++;
}
