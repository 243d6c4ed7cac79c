/* The kernel frees nothing by hand, so its objects must go when they are done with, and no sooner.
 */
#include "mailbox.h"
#include "test.h"
#include "timer.h"

#include <lull/stats.h>

static void do_nothing(void *arg)
{
    (void)arg;
}

static void *ended_thread(void)
{
    return start(PRIORITY_HIGH, do_nothing, NULL);
}

static void *stack_of_ended_thread(void)
{
    struct thread *thread = start(PRIORITY_LOW, do_nothing, NULL);
    void *stack = thread->stack;
    thread_join(thread);
    return stack;
}

static void *fired_timer(void)
{
    struct timer *timer = must_exist(timer_create(do_nothing, NULL), "a timer");
    timer_start(timer, 1);
    thread_sleep(2);
    return timer;
}

static void *received_payload(void)
{
    static struct mailbox *mailbox;
    mailbox = must_exist(mailbox_create(), "a mailbox");
    CHECK(mailbox_send(mailbox, lull_alloc_data(1)));
    return mailbox_receive(mailbox);
}

static void *(*const makers[])(void) = {ended_thread, stack_of_ended_thread, fired_timer,
                                        received_payload};

static bool is_reclaimed(unsigned maker)
{
    const uintptr_t hidden = make_hidden(makers[maker]);
    lull_collect();
    return !is_allocated(hidden);
}

TEST(lifetime_of_kernel_objects_ends_with_their_use)
{
    for (unsigned maker = 0; maker < LULL_COUNT(makers); maker++)
        if (!holds_at_some_address(is_reclaimed, maker))
            fail("the object from maker %u was never reclaimed", maker);
}

static void *pending_timer(void)
{
    struct timer *timer = must_exist(timer_create(do_nothing, NULL), "a timer");
    timer_start(timer, UINT32_MAX);
    return timer;
}

TEST(lifetime_of_a_pending_timer_needs_no_other_reference)
{
    const uintptr_t hidden = make_hidden(pending_timer);
    lull_collect();
    if (CHECK(is_allocated(hidden)))
        timer_cancel((struct timer *)~hidden);
}

static void check_argument(void *object)
{
    CHECK(lull_base(object) == object);
}

static struct thread *newborn;

static void *argument_of_new_thread(void)
{
    void *object = must_exist(lull_alloc_data(1), "an argument");
    newborn = start(PRIORITY_LOW, check_argument, object);
    return object;
}

TEST(lifetime_of_an_argument_lasts_until_its_thread_has_run)
{
    const uintptr_t hidden = make_hidden(argument_of_new_thread);
    lull_collect();
    CHECK(is_allocated(hidden));
    thread_join(newborn);
    newborn = NULL;
}

static size_t cycles(void)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    return stats.counters.cycles;
}

static void *garbage(void)
{
    return lull_alloc(1);
}

static bool is_reclaimed_by_idle(unsigned most_ticks)
{
    lull_collect();
    const uintptr_t hidden = make_hidden(garbage);
    const size_t before = cycles();
    lull_request_cycle();
    for (unsigned i = 0; i < most_ticks && cycles() == before; i++)
        thread_sleep(1);
    return !is_allocated(hidden);
}

TEST(lifetime_of_garbage_ends_while_every_thread_sleeps)
{
    CHECK(holds_at_some_address(is_reclaimed_by_idle, 2 * TICKS_PER_SECOND));
}
