/* A kernel with spin locks. The first CPU is inside Lull, and has taken an interrupt whose handler
 * spins for a lock that the second holds. It cannot go on until the second's calls have returned.
 */
#include "../../gc/sync/sync.h"
#include "../support/runner.h"
#include "machine.h"
#include <lull/control.h>
#include <lull/encoded.h>
#include <lull/finalize.h>
#include <lull/heap.h>
#include <lull/nowait.h>
#include <lull/reserve.h>
#include <lull/store.h>
#include <lull/weak.h>
#include <string.h>

static struct task task;
static unsigned releases;

static void under_the_spin_lock(void (*calls)(void))
{
    lull_lock();
    machine.waits = 0;
    ON_SECOND_CPU(calls());
    CHECK_EQ(machine.waits, 0);
    lull_unlock();
}

static void count_release(struct lull_thread *thread)
{
    CHECK_EQ(thread, &task.lull);
    releases++;
    memset(&task, 0xA5, sizeof task);
}

static void detach_task(void)
{
    CHECK_OK(lull_thread_detach_nowait(&task.lull, count_release));
    CHECK_REFUSES(lull_thread_detach_nowait(&task.lull, count_release), LULL_NOT_REGISTERED);
    CHECK(!releases && !lull_thread_current());
}

static void finish_cycle(void)
{
    for (unsigned steps = 0; lull_current_phase() != LULL_RESTING; steps++) {
        CHECK_LT(steps, MOST_STEPS);
        machine_answer();
        lull_step();
    }
}

static void run_cycle(void)
{
    lull_request_cycle();
    while (lull_current_phase() == LULL_RESTING)
        lull_step();
    finish_cycle();
}

static void leave_the_cpu(void)
{
    ON_SECOND_CPU(lull_thread_switch(NULL));
    machine.running = NULL;
}

TEST(a_thread_is_detached_at_each_step_of_a_cycle_without_a_wait)
{
    for (unsigned way = 0; way < 2; way++) {
        bool ended = false;
        for (unsigned steps = 0; !ended; steps++) {
            machine_start(true);
            machine_run(&task);
            void *object = task.stack[STACK_WORDS / 2] = lull_alloc(8);
            task.saved_sp = task.stack;
            if (way)
                leave_the_cpu();
            lull_request_cycle();
            for (unsigned step = 0; step <= steps && !ended; step++) {
                machine_answer();
                lull_step();
                ended = lull_current_phase() == LULL_RESTING;
            }
            releases = 0;
            under_the_spin_lock(detach_task);
            leave_the_cpu();
            CHECK(lull_base(object));
            lull_step();
            CHECK_EQ(releases, 1);
            finish_cycle();
            run_cycle();
            CHECK(!lull_base(object) && releases == 1);
            CHECK_ERROR(LULL_OK);
        }
    }
}

TEST(a_record_that_is_leaving_can_be_attached_again)
{
    machine_start(true);
    machine_run(&task);
    void *object = task.stack[0] = lull_alloc(8);
    ON_SECOND_CPU(CHECK_OK(lull_thread_detach_nowait(&task.lull, NULL)));
    ON_SECOND_CPU(lull_thread_switch(&task.lull), CHECK(!lull_thread_current()));
    CHECK_OK(lull_thread_attach(&task.lull));
    ON_SECOND_CPU(lull_thread_switch(&task.lull));
    run_cycle();
    CHECK(lull_base(object));
}

static void free_task(struct lull_thread *thread)
{
    lull_free_pages_nowait((void *)thread->stack_low, 1);
    lull_free_nowait(thread);
}

TEST(idle_time_lets_a_thread_go_and_its_release_may_free_it)
{
    machine_start(true);
    struct lull_thread *thread = lull_alloc_uncollectable(sizeof *thread);
    char *stack = memset(lull_alloc_pages(1, 0, NULL), 0, lull_page_size());
    thread->stack_low = stack;
    thread->stack_high = stack + lull_page_size();
    CHECK_OK(lull_thread_attach(thread));
    CHECK_OK(lull_thread_detach_nowait(thread, free_task));
    CHECK(lull_base(thread));
    for (unsigned steps = 0; lull_step(); steps++)
        CHECK_LT(steps, MOST_STEPS);
    CHECK(!lull_base(thread));
    CHECK_REFUSES(lull_free_pages(stack, 1), LULL_NOT_ALLOCATED);
}

static char *victim;
static void *pages;

static void look_up_and_free(void)
{
    CHECK_EQ(lull_base(victim + 5000), victim);
    CHECK_LE(6000, lull_size(victim));
    CHECK(!lull_base(pages) && !lull_base(&task));
    lull_free_nowait(victim);
    lull_free_pages_nowait(pages, 2);
    CHECK_ERROR(LULL_OK);
}

TEST(an_address_is_looked_up_and_freed_without_a_wait)
{
    machine_start(true);
    machine_run(&task);
    pages = lull_alloc_pages(2, 0, NULL);
    task.stack[0] = victim = lull_alloc_data(6000);
    under_the_spin_lock(look_up_and_free);
    run_cycle();
    CHECK(!lull_base(victim));
    CHECK_REFUSES(lull_free_pages(pages, 2), LULL_NOT_ALLOCATED);
}

static struct lull_weak *handle;

static void make_calls_that_never_wait(void)
{
    static const struct lull_encoding plain = {.mask = UINTPTR_MAX};
    void **words = (void **)victim;
    LULL_STORE(words[0], victim);
    CHECK_OK(lull_copy(&words[1], &words[0], sizeof *words));
    CHECK(LULL_EXCHANGE(words[1], NULL) && LULL_COMPARE_AND_SWAP(words[1], NULL, words));
    CHECK_OK(lull_store_encoded((uintptr_t *)&words[2], &plain, victim, 0));
    lull_shade_object(lull_load_encoded((uintptr_t *)&words[2], &plain));
    CHECK(lull_weak_get(handle) == victim && !lull_is_permanent(victim));
    CHECK(lull_alloc_page_nowait());
    CHECK(!lull_finalizers_due(NULL) && lull_footprint(1) && lull_page_size());
    lull_request_cycle();
    lull_thread_switch(lull_thread_current());
    lull_thread_woke();
    lull_handler_ran();
    CHECK_OK(lull_stackless_begin());
    CHECK_OK(lull_stackless_end());
}

TEST(no_call_waits_whose_header_says_so)
{
    machine_start(true);
    machine_run(&task);
    task.stack[0] = victim = lull_alloc(64);
    handle = lull_weak_create(victim);
    CHECK_OK(lull_stock(512, 2));
    lull_request_cycle();
    while (lull_current_phase() != LULL_MARKING)
        lull_step();
    under_the_spin_lock(make_calls_that_never_wait);
}

static void expect_panic(void (*mistake)(void), const char *text)
{
    static jmp_buf landing;
    machine.on_panic = &landing;
    if (!setjmp(landing)) {
        mistake();
        FAIL("there was no panic");
    }
    CHECK(strstr(machine.log, text));
}

static void switch_inside_lull(void)
{
    machine_run(&task);
    leave_the_cpu();
    lull_lock();
    lull_thread_switch(&task.lull);
}

TEST(a_hold_that_lets_a_second_thread_run_is_a_panic)
{
    machine_start(true);
    expect_panic(switch_inside_lull, "has let a heap thread run");
}

static void migrate_inside_lull(void)
{
    lull_lock();
    ON_SECOND_CPU(lull_unlock());
}

TEST(so_is_one_that_lets_its_caller_migrate)
{
    machine_start(true);
    expect_panic(migrate_inside_lull, "move to another CPU");
}

#ifdef LULL_DEBUG
/* The port's relax gives up once a report is complete. */
static void expect_report(void (*deadlock)(void), const char *awaited, const char *culprit)
{
    machine.tick = 1000;
    expect_panic(deadlock, awaited);
    CHECK(strstr(machine.log, culprit));
}

static void detach_and_wait(void)
{
    lull_lock();
    ON_SECOND_CPU(lull_thread_detach(&task.lull));
}

TEST(the_debug_build_says_who_has_the_lock_in_a_deadlock)
{
    machine_start(true);
    machine_run(&task);
    expect_report(detach_and_wait, "CPU 1 has waited too long for Lull's lock",
                  "CPU 0 has Lull's lock, in the code at");
    CHECK(strstr(machine.log, "CPU 1 wants Lull's lock"));
}

TEST(the_debug_build_says_which_cpu_does_not_answer)
{
    machine_start(false);
    expect_report(lull_collect, "CPU 0 has waited too long for a CPU to call lull_smp_answer",
                  "CPU 1 has not answered");
}

TEST(the_debug_build_does_not_wait_for_a_marker_either)
{
    machine_start(true);
    void *object = lull_alloc(1000);
    lull_smp.cpus[1].marking = 1;
    lull_free_nowait(object);
    CHECK_EQ(machine.waits, 0);
}
#endif
