/* Cycles that involve several threads. */
#define _GNU_SOURCE
#include "rig.h"
#include <errno.h>
#include <lull/port.h>
#include <lull/weak.h>
#include <unistd.h>

/* Once in each mode. */
#define MODE_TEST(name)                                               \
    static void name(void);                                           \
    TEST(name##_in_plain_mode)                                        \
    {                                                                 \
        CHECK_OK(try_to_start((struct lull_config){0}));              \
        name();                                                       \
    }                                                                 \
    TEST(name##_in_strict_mode)                                       \
    {                                                                 \
        CHECK_OK(try_to_start((struct lull_config){.strict = true})); \
        name();                                                       \
    }                                                                 \
    static void name(void)

static int pipe_ends[2];

static void hold_prize_and_spin(void)
{
    void *volatile prize = make_prize();
    errno = EDOM;
    reach_step(1);
    await_step(2);
    CHECK_EQ(errno, EDOM);
    CHECK(is_intact(prize));
}

MODE_TEST(a_running_thread_keeps_what_is_on_its_stack)
{
    pthread_t other = start_heap_thread(hold_prize_and_spin);
    await_step(1);
    collect_exactly();
    collect_exactly();
    reach_step(2);
    join(other);
}

static void hold_prize_and_read(void)
{
    void *volatile prize = make_prize();
    char byte;
    reach_step(1);
    CHECK_EQ(read(pipe_ends[0], &byte, 1), 1);
    CHECK(is_intact(prize));
}

MODE_TEST(a_thread_in_a_system_call_answers_and_goes_on_waiting)
{
    CHECK(!pipe(pipe_ends));
    pthread_t other = start_heap_thread(hold_prize_and_read);
    await_step(1);
    for (unsigned i = 0; i < 5; i++)
        collect_exactly();
    CHECK_EQ(write(pipe_ends[1], "", 1), 1);
    join(other);
}

static void mask_for_a_while(void)
{
    uintptr_t saved = lull_port_mask();
    reach_step(1);
    await_step(2);
    lull_port_unmask(saved);
    await_step(3);
}

/* Until it answers, it may be storing without the barrier. */
MODE_TEST(marking_waits_for_a_cpu_that_is_masked)
{
    pthread_t other = start_heap_thread(mask_for_a_while);
    await_step(1);
    lull_request_cycle();
    for (unsigned i = 0; i < 100; i++)
        CHECK(lull_step());
    CHECK_EQ(lull_current_phase(), LULL_MARKING);
    CHECK_EQ(stats_now().counters.mark_work, 0);
    reach_step(2);
    while (lull_step())
        ;
    CHECK_EQ(stats_now().counters.cycles, 1);
    reach_step(3);
    join(other);
}

static void begin_in_mid_cycle(void)
{
    CHECK_EQ(lull_current_phase(), LULL_MARKING);
    hold_prize_and_spin();
}

MODE_TEST(a_thread_may_begin_while_marking_goes_on)
{
    lull_request_cycle();
    for (unsigned i = 0; i < 3; i++)
        lull_step();
    pthread_t other = start_heap_thread(begin_in_mid_cycle);
    await_step(1);
    collect_exactly();
    reach_step(2);
    join(other);
}

/* A cycle that the other thread has begun keeps the new object, and so will not do. Each thread
 * keeps its page, or its stale words could point to the other's objects there. */
static void collect_again_and_again(void)
{
    struct lull_heap *heap = lull_heap_create(&(struct lull_heap_config){.name = "own"});
    static void *page_keepers[2];
    LULL_STORE(page_keepers[lull_port_cpu()], lull_heap_alloc(heap, 8, 0));
    for (unsigned i = 0; i < 100; i++) {
        struct lull_weak *weak = lull_weak_create(lull_heap_alloc(heap, 8, 0));
        CHECK(weak);
        collect_exactly();
        CHECK(!lull_weak_get(weak));
        lull_weak_release(weak);
    }
}

MODE_TEST(two_threads_may_ask_for_a_cycle_at_once)
{
    pthread_t other = start_heap_thread(collect_again_and_again);
    collect_again_and_again();
    join(other);
    CHECK_OK(lull_verify(NULL));
}

static void make_ten_pools_of_garbage(void)
{
    for (unsigned i = 0; i < 100; i++)
        CHECK(lull_alloc_data(POOL_BYTES / 10));
}

/* Only a few such objects fit, so one thread often takes the room that another has collected. */
MODE_TEST(threads_that_compete_for_the_last_room_all_succeed)
{
    pthread_t others[] = {start_heap_thread(make_ten_pools_of_garbage),
                          start_heap_thread(make_ten_pools_of_garbage)};
    make_ten_pools_of_garbage();
    join(others[0]);
    join(others[1]);
    CHECK_EQ(stats_now().counters.out_of_memory, 0);
}

static _Thread_local unsigned holds;
static _Thread_local bool loses_its_room;

void lull_port_hold(enum lull_hold whom)
{
    (void)whom;
    holds++;
}

static void take_most_of_the_pool(void)
{
    CHECK(lull_alloc_data(POOL_BYTES / 2));
}

/* Stops a thread at the first moment after its marking at which it holds nothing. */
void lull_port_release(enum lull_hold whom)
{
    (void)whom;
    if (!--holds && loses_its_room && lull_current_phase() == LULL_SWEEPING) {
        loses_its_room = false;
        join(start_heap_thread(take_most_of_the_pool));
    }
}

MODE_TEST(one_thread_fails_and_collects_and_another_allocates_before_its_retry)
{
    join(start_heap_thread(take_most_of_the_pool));
    loses_its_room = true;
    take_most_of_the_pool();
    CHECK(!loses_its_room);
    CHECK_EQ(stats_now().counters.out_of_memory, 0);
}

static void mask_in_mid_cycle(void)
{
    CHECK_OK(lull_smp_join());
    reach_step(1);
    await_step(2);
    uintptr_t saved = lull_port_mask();
    reach_step(3);
    await_step(4);
    lull_port_unmask(saved);
    await_step(5);
}

/* It may be in a handler that has moved a pointer, and has yet to say so. */
MODE_TEST(marking_does_not_end_while_a_cpu_is_masked)
{
    struct lull_config config;
    CHECK_OK(lull_get_config(&config));
    config.promises = LULL_HANDLERS_HIDE_NO_POINTERS;
    CHECK_OK(lull_set_config(&config));
    pthread_t other = start_thread(mask_in_mid_cycle);
    await_step(1);
    CHECK_OK(lull_stackless_begin());
    lull_request_cycle();
    while (!stats_now().counters.mark_work)
        lull_step();
    CHECK_EQ(lull_current_phase(), LULL_MARKING);
    reach_step(2);
    await_step(3);
    for (unsigned i = 0; i < 2000; i++)
        lull_step();
    CHECK_EQ(lull_current_phase(), LULL_MARKING);
    reach_step(4);
    while (lull_step())
        ;
    CHECK_EQ(stats_now().counters.cycles, 1);
    reach_step(5);
    join(other);
}

/* The other thread calls nothing, so only a look at its CPU can show that it is running. */
TEST(no_round_is_quiet_beside_a_running_thread)
{
    CHECK_OK(try_to_start((struct lull_config){0}));
    pthread_t other = start_heap_thread(hold_prize_and_spin);
    await_step(1);
    lull_request_cycle();
    CHECK(!lull_idle(NULL, NULL));
    CHECK_EQ(lull_current_phase(), LULL_MARKING);
    CHECK_EQ(stats_now().counters.cycles, 0);
    reach_step(2);
    join(other);
    CHECK(!lull_idle(NULL, NULL));
    CHECK_EQ(stats_now().counters.cycles, 1);
}
