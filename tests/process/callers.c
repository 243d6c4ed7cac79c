/* Callers that a process has and a kernel lacks: signal handlers, and threads that nobody told Lull
 * of. */
#define _GNU_SOURCE
#include "../../ports/linux/inline.h"
#include "rig.h"
#include <lull/control.h>
#include <lull/internal/buffer.h>
#include <lull/keep.h>
#include <lull/port.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static void *allocate_unattached(void *status)
{
    void *object = lull_alloc(8);
    *(lull_status *)status = lull_take_error();
    return object;
}

TEST(a_thread_that_was_never_attached_gets_no_object)
{
    start((struct lull_config){0});
    CHECK(lull_alloc(8)); /* so that the fast path is open */
    pthread_t thread;
    lull_status status = LULL_OK;
    void *object;
    CHECK(!pthread_create(&thread, NULL, allocate_unattached, &status));
    CHECK(!pthread_join(thread, &object));
    CHECK(!object && status != LULL_OK);
    CHECK(lull_alloc(8));
}

enum {
    SIGNALS = 2000,
    KEPT = 16,
    STAMP_WORDS = 3,
    FAR_APART = 4000
};

static volatile sig_atomic_t signals, served, wrongs;

#ifdef LULL_HOST_INTERRUPTS /* such a build leaves the mask to the test */
uintptr_t lull_port_mask(void)
{
    sigset_t alarm, before;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, &before);
    return sigismember(&before, SIGALRM);
}

void lull_port_unmask(uintptr_t saved)
{
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(saved ? SIG_BLOCK : SIG_UNBLOCK, &alarm, NULL);
}
#endif

static void signal_often(void (*handler)(int))
{
    const struct itimerval often = {{0, 50}, {0, 50}};
    CHECK(!sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL));
    CHECK(!setitimer(ITIMER_REAL, &often, NULL));
}

static void stop_signals(void)
{
    CHECK(!setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
}

/* Replaces an object that is stamped with its slot. False if the old one was damaged. */
static bool renew(uintptr_t *volatile *slot, bool *got)
{
    uintptr_t *object = *slot;
    bool whole = true;
    for (size_t i = 0; object && i < STAMP_WORDS; i++)
        whole &= object[i] == (uintptr_t)slot;
    object = lull_alloc(STAMP_WORDS * sizeof *object);
    for (size_t i = 0; object && i < STAMP_WORDS; i++)
        object[i] = (uintptr_t)slot;
    if ((*got = object))
        *slot = object;
    return whole;
}

static void allocate_in_handler(int number)
{
    (void)number;
    static uintptr_t *volatile kept[KEPT];
    bool got;
    wrongs += !renew(&kept[signals++ % KEPT], &got);
    served += got;
    wrongs += !got && lull_take_error() == LULL_OK;
}

TEST(a_signal_handler_that_allocates_is_served_or_refused)
{
    static uintptr_t *volatile kept[KEPT];
    start((struct lull_config){0});
    signal_often(allocate_in_handler);
    for (size_t i = 0; signals < SIGNALS || !served; i++) {
        bool got;
        CHECK(renew(&kept[i % KEPT], &got) && got);
    }
    stop_signals();
    CHECK_EQ(wrongs, 0);
}

static void *volatile ends[FAR_APART];

static void swap_ends(int number)
{
    (void)number;
    void *first = ends[0];
    ends[0] = ends[FAR_APART - 1];
    ends[FAR_APART - 1] = first;
    signals++;
}

TEST(a_signal_handler_may_move_a_pointer)
{
    start((struct lull_config){0});
    hidden prize = put_prize((void **)&ends[0]);
    signal_often(swap_ends);
    while (signals < SIGNALS) {
        collect();
        CHECK(is_alive(prize));
    }
    stop_signals();
}

#ifndef LULL_SMALL
static void **provided;
static bool asked;

static bool provide(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    (void)holder, (void)cursor;
    lull_visit(tracer, *provided);
    return asked = true;
}

/* As a signal's handler would that has interrupted a masked step. */
static NOINLINE void move_inside_a_step(void *volatile *from)
{
#ifdef LULL_SMP
    volatile signed char *busy = &lull_host_cpu.busy;
#else
    volatile signed char *busy = &lull_gate.busy;
#endif
    ++*busy;
    LULL_STORE(*provided, *from);
    *from = NULL;
    --*busy;
}

TEST(a_signal_handlers_barrier_counts_even_inside_a_masked_step)
{
    static struct lull_provider provider = {.trace = provide, .guarded = true};
    void *volatile local;
    start((struct lull_config){.slice_work = 1});
    CHECK((provided = calloc(1, sizeof *provided)));
    CHECK_OK(lull_add_provider(&provider));
    hidden prize = put_prize((void **)&local);
    scrub();
    lull_request_cycle();
    while (!asked)
        lull_step();
    move_inside_a_step(&local);
    scrub();
    while (lull_step())
        continue;
    CHECK(is_alive(prize));
}
#endif

static void expect_the_reason(int number)
{
    (void)number;
    _exit(!lull_panic_message || !strstr(lull_panic_message, "the reason"));
}

TEST(a_panic_leaves_its_reason_for_a_debugger)
{
    CHECK(!sigaction(SIGABRT, &(struct sigaction){.sa_handler = expect_the_reason}, NULL));
    CHECK(freopen("/dev/null", "w", stderr));
    lull_port_panic("the reason");
}
