/* Running a cycle a slice at a time. */
#include "unit.h"

size_t slice_work(void)
{
    struct lull_config config;
    CHECK_OK(lull_get_config(&config));
    return config.slice_work;
}

bool step_into_cycle(size_t steps)
{
    step_until(LULL_RESTING);
    step_until(LULL_MARKING);
    for (; steps && lull_current_phase() != LULL_RESTING; steps--)
        lull_step();
    return lull_current_phase() != LULL_RESTING;
}

size_t longest_marking_slice(void)
{
    struct sim_thread *caller = sim.running;
    size_t longest = 0;
    promise(BOTH_PROMISES);
    step_into_cycle(0);
    sim_switch(NULL);
    while (lull_current_phase() != LULL_RESTING) {
        uint64_t before = stats_now().counters.mark_work;
        lull_step();
        size_t work = (size_t)(stats_now().counters.mark_work - before);
        longest = work > longest ? work : longest;
    }
    sim_switch(caller);
    return longest;
}
