/* A scheduler that lets a second heap thread run while one is inside Lull. */
#include "../../../gc/sync/sync.h"
#include "../../unit/unit.h"

TEST(a_second_heap_thread_during_a_hold_is_a_panic_and_another_thread_is_not)
{
    static struct sim_thread second;
    sim_attach(&second);
    lull_lock();
    lull_thread_switch(NULL);
    lull_thread_switch(&sim.main.lull);
    CHECK_PANICS(lull_thread_switch(&second.lull), "lull_port_hold has let a heap thread run");
}
