/* A scheduler that lets a second heap thread run while one is inside Lull. */
#include "../../gc/sync/hold.h"
#include "../../gc/trace/roots.h"
#include "unit.h"
#include <lull/observer.h>

static struct sim_thread second;
static struct sim_thread *intruder; /* or NULL, for a thread that is not attached */

static unsigned intrusions;

static void switch_away_and_back(struct lull_observer *observer, const struct lull_event *event)
{
    (void)observer;
    (void)event;
    struct sim_thread *holder = sim.running;
    lull_thread_switch(NULL);
    lull_thread_switch(intruder ? &intruder->lull : NULL);
    lull_thread_switch(holder ? &holder->lull : NULL);
    intrusions++;
}

static void intrude_in_each_pause(struct sim_thread *thread)
{
    static struct lull_observer observer = {.notify = switch_away_and_back};
    intruder = thread;
    sim_attach(&second);
    CHECK_OK(lull_add_observer(&observer));
}

TEST(a_second_heap_thread_during_a_hold_is_a_panic)
{
    intrude_in_each_pause(&second);
    CHECK_PANICS(lull_collect(), "lull_port_hold has let a heap thread run");
}

TEST(so_is_any_heap_thread_during_the_idle_hooks_hold)
{
    intrude_in_each_pause(&sim.main);
    sim_switch(NULL);
    CHECK_PANICS(lull_collect(), "lull_port_hold has let a heap thread run");
}

TEST(a_thread_that_is_not_attached_may_run_during_a_hold)
{
    intrude_in_each_pause(NULL);
    lull_collect();
    sim_switch(&second);
    lull_collect();
    CHECK(intrusions);
}

/* No port function is called between the link and the unlock, so this makes those steps by hand. */
TEST(a_thread_that_attaches_itself_may_be_preempted_meanwhile)
{
    sim_make_context(&second);
    sim_switch(NULL);
    lull_lock();
    lull_attach_begins(&second.lull);
    CHECK_OK(lull_mutator_link(&second.lull));
    lull_thread_switch(NULL);
    lull_thread_switch(&second.lull);
    lull_unlock();
    lull_attach_ends(&second.lull);
    CHECK_EQ(lull_thread_current(), &second.lull);
}
