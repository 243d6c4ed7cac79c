/* Threads and CPUs that come and go, and how they are refused. */
#include "rig.h"
#include <limits.h>
#include <lull/port.h>

static uintptr_t hidden;

static const struct lull_type leaf_type = {LULL_LEAF(uintptr_t)};

TEST(nothing_joins_before_lull_starts)
{
    struct lull_cpu_stats stats;
    lull_smp_answer();
    CHECK_REFUSES(lull_smp_join(), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_smp_leave(), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_get_cpu_stats(0, &stats), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_host_thread_begin(), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_host_thread_end(), LULL_NOT_STARTED);
    CHECK_FAILS(lull_alloc(8), LULL_NOT_STARTED);
    CHECK_FAILS(lull_new(&leaf_type), LULL_NOT_STARTED);
}

TEST(more_than_64_cpus_are_refused)
{
    CHECK_REFUSES(try_to_start((struct lull_config){.max_cpus = 65}), LULL_BAD_CONFIG);
    CHECK_OK(try_to_start((struct lull_config){.max_cpus = 64}));
    CHECK(!stats_of(63).joined);
}

TEST(the_number_of_cpus_is_fixed_at_the_start)
{
    struct lull_config config;
    CHECK_OK(try_to_start((struct lull_config){0}));
    CHECK_OK(lull_get_config(&config));
    CHECK_EQ(config.max_cpus, 8);
    CHECK_OK(lull_set_config(&config));
    config.max_cpus++;
    CHECK_REFUSES(lull_set_config(&config), LULL_BAD_CONFIG);
}

TEST(statistics_need_a_cpu_and_a_place)
{
    struct lull_cpu_stats stats;
    CHECK_OK(try_to_start((struct lull_config){.max_cpus = 2}));
    CHECK_REFUSES(lull_get_cpu_stats(2, &stats), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_get_cpu_stats(0, NULL), LULL_BAD_ARGUMENT);
    CHECK(stats_of(0).joined && !stats_of(1).joined);
}

TEST(the_first_thread_has_begun_already)
{
    CHECK_OK(try_to_start((struct lull_config){0}));
    CHECK_REFUSES(lull_smp_join(), LULL_ALREADY_STARTED);
    CHECK_REFUSES(lull_host_thread_begin(), LULL_ALREADY_STARTED);
    CHECK(lull_alloc(8));
}

TEST(a_cpu_cannot_leave_under_its_heap_thread)
{
    CHECK_OK(try_to_start((struct lull_config){0}));
    CHECK_REFUSES(lull_smp_leave(), LULL_WRONG_CONTEXT);
    CHECK(stats_of(0).joined);
}

static void be_refused_everything(void)
{
    CHECK_FAILS(lull_alloc(8), LULL_NOT_JOINED);
    CHECK_FAILS(lull_alloc_data(8 * KIB), LULL_NOT_JOINED);
    CHECK_FAILS(lull_new(&leaf_type), LULL_NOT_JOINED);
    CHECK_FAILS(lull_step(), LULL_NOT_JOINED);
    lull_collect();
    CHECK_ERROR(LULL_NOT_JOINED);
    lull_free((void *)~hidden);
    CHECK_ERROR(LULL_NOT_JOINED);
    CHECK_REFUSES(lull_smp_leave(), LULL_NOT_JOINED);
    CHECK_REFUSES(lull_host_thread_end(), LULL_NOT_JOINED);
}

static void be_refused_before_and_after(void)
{
    be_refused_everything();
    CHECK_OK(lull_host_thread_begin());
    CHECK(lull_new(&leaf_type) && lull_alloc(8));
    CHECK_OK(lull_host_thread_end());
    be_refused_everything();
    CHECK_OK(lull_host_thread_begin());
    CHECK(lull_alloc(8));
}

TEST(a_thread_is_refused_until_it_begins_and_once_it_ends)
{
    CHECK_OK(try_to_start((struct lull_config){0}));
    void *volatile prize = make_prize();
    hidden = ~(uintptr_t)prize;
    join(start_thread(be_refused_before_and_after));
    CHECK(is_intact(prize));
    CHECK_ERROR(LULL_OK);
}

static void stay_until_step_3(void)
{
    reach_step(1);
    await_step(3);
}

static void come_too_late(void)
{
    CHECK_REFUSES(lull_host_thread_begin(), LULL_BAD_CONFIG);
    be_refused_everything();
    reach_step(2);
    await_step(4);
    CHECK_OK(lull_host_thread_begin());
    CHECK(lull_alloc(8));
}

TEST(a_thread_too_many_is_refused_until_another_ends)
{
    CHECK_OK(try_to_start((struct lull_config){.max_cpus = 2}));
    void *volatile prize = make_prize();
    hidden = ~(uintptr_t)prize;
    pthread_t second = start_heap_thread(stay_until_step_3);
    await_step(1);
    pthread_t third = start_thread(come_too_late);
    await_step(2);
    lull_collect();
    reach_step(3);
    join(second);
    reach_step(4);
    join(third);
    CHECK(is_intact(prize));
}

static void exit_without_ending(void)
{
    CHECK_OK(lull_host_thread_begin());
    void *volatile prize = make_prize();
    hidden = ~(uintptr_t)prize;
    pthread_exit(NULL);
}

TEST(a_thread_that_exits_gives_back_its_cpu_its_stack_and_its_buffer)
{
    CHECK_OK(try_to_start((struct lull_config){.max_cpus = 2}));
    join(start_thread(exit_without_ending));
    collect_exactly();
    size_t used = stats_now().used;
    for (unsigned i = 0; i < 70; i++) {
        join(start_thread(exit_without_ending));
        CHECK(!stats_of(1).joined);
        collect_exactly();
        CHECK(!lull_base((void *)~hidden));
    }
    CHECK_EQ(stats_now().used, used);
}

static void exit_without_leaving(void)
{
    CHECK_OK(lull_smp_join());
    lull_collect();
}

TEST(an_idle_thread_that_exits_is_not_waited_for)
{
    CHECK_OK(try_to_start((struct lull_config){.max_cpus = 2}));
    join(start_thread(exit_without_leaving));
    CHECK(!stats_of(1).joined);
    collect_exactly();
    join(start_thread(exit_without_leaving));
}

static void fail_in_its_own_way(void)
{
    CHECK_ERROR(LULL_OK);
    CHECK(!lull_alloc(2 * POOL_BYTES));
    reach_step(1);
    await_step(2);
    CHECK_ERROR(LULL_TOO_LARGE);
}

TEST(each_thread_has_its_own_error)
{
    CHECK_OK(try_to_start((struct lull_config){0}));
    lull_free(&hidden);
    pthread_t other = start_heap_thread(fail_in_its_own_way);
    await_step(1);
    CHECK_ERROR(LULL_NOT_IN_HEAP);
    reach_step(2);
    join(other);
}

static void allocate_a_hundred(void)
{
    uint64_t before = stats_of(lull_port_cpu()).allocated;
    for (unsigned i = 0; i < 100; i++)
        CHECK(lull_alloc(3 * GRANULE_SIZE - 1));
    CHECK_EQ(stats_of(lull_port_cpu()).allocated - before, 300 * GRANULE_SIZE);
    stay_until_step_3();
}

TEST(each_cpu_is_credited_with_what_it_did)
{
    CHECK_OK(try_to_start((struct lull_config){0}));
    struct lull_cpu_stats first = stats_of(0);
    pthread_t other = start_heap_thread(allocate_a_hundred);
    await_step(1);
    struct lull_cpu_stats second = stats_of(1);
    lull_collect();
    CHECK_EQ(stats_of(0).allocated, first.allocated);
    CHECK_EQ(stats_of(1).allocated, second.allocated);
    CHECK_LT(second.answers, stats_of(1).answers);
    CHECK_EQ(stats_of(0).mark_work + stats_of(1).mark_work, stats_now().counters.mark_work);
    CHECK_EQ(stats_of(0).sweep_work, stats_now().counters.sweep_work);
    CHECK(stats_of(0).sweep_work && !stats_of(1).sweep_work);
    reach_step(2);
    reach_step(3);
    join(other);
}

static void leave_an_error_behind(void)
{
    CHECK_ERROR(LULL_OK);
    CHECK(!lull_alloc(8));
}

TEST(a_thread_does_not_inherit_the_error_of_one_that_has_gone)
{
    CHECK_OK(try_to_start((struct lull_config){0}));
    join(start_thread(leave_an_error_behind));
    join(start_thread(leave_an_error_behind));
}

static void *wait_and_log_while_cancelled(void *arg)
{
    pthread_cancel(pthread_self());
    lull_port_relax(UINT_MAX);
    lull_port_log("# logged with a cancellation pending\n");
    return arg;
}

TEST(a_thread_is_not_cancelled_where_it_may_have_the_lock)
{
    pthread_t thread;
    void *result;
    CHECK(!pthread_create(&thread, NULL, wait_and_log_while_cancelled, &result));
    CHECK(!pthread_join(thread, &result) && result == &result);
}
