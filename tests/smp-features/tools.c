/* What looks at the heap, while threads go on using it. */
#define _GNU_SOURCE
#include "../../gc/plan/incremental/pacer.h"
#include "../../gc/trace/extension.h"
#include "rig.h"
#include <fcntl.h>
#include <lull/debug.h>
#include <lull/dump.h>
#include <lull/host.h>
#include <lull/report.h>
#include <lull/selftest.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct cell *lists[WORKERS];

static void grow_lists(unsigned worker, size_t count)
{
    struct cell *cell = new_cell(count);
    LULL_STORE(cell->next, count % 64 ? lists[worker] : NULL);
    LULL_STORE(lists[worker], cell);
    CHECK(lull_alloc(count % 300));
}

struct page {
    char text[1 << 16];
    size_t length;
    bool moved;
};

static void add_to_page(void *arg, const char *text)
{
    struct page *page = arg;
    page->moved |= !page->length && !crew_stands_still();
    size_t length = strlen(text);
    if (page->length + length < sizeof page->text) {
        memcpy(page->text + page->length, text, length + 1);
        page->length += length;
    }
}

static struct page page;
static const struct lull_sink to_page = {add_to_page, &page};

/* Whether the last report has this in it, and no thread ran while it was written. */
static bool stood_still_for(const char *text)
{
    bool good = !page.moved && strstr(page.text, text);
    page.length = 0;
    page.text[0] = '\0';
    page.moved = false;
    return good;
}

TEST(reports_see_a_heap_that_stands_still)
{
    static struct cell *subject;
    static struct lull_profile profile;
    CHECK_OK(lull_add_profile(&profile));
    LULL_STORE(subject, new_cell(0));
    crew_start(grow_lists);
    for (int i = 0; i < 3; i++) {
        crew_wait(1, 50);
        CHECK_OK(lull_verify(NULL));
        CHECK(lull_print_objects(&to_page) == LULL_OK && stood_still_for("struct cell"));
        CHECK(lull_print_map(&to_page) == LULL_OK && stood_still_for("R raw pages"));
        CHECK(lull_print_roots(&to_page) == LULL_OK && stood_still_for("stack 0x"));
        CHECK(lull_print_why(&to_page, subject) == LULL_OK && stood_still_for("is alive"));
        CHECK(lull_dump(&to_page, LULL_DUMP_CONTENTS) == LULL_OK && stood_still_for("@lull dump"));
        CHECK(lull_find_by_type("cell"));
        CHECK(lull_print_stats(&to_page, &profile) == LULL_OK && strstr(page.text, "causes"));
        stood_still_for("");
    }
    crew_stop();
}

static size_t markings;

static bool look_round(struct extension *self, void *event)
{
    (void)self;
    (void)event;
    CHECK(crew_stands_still());
    markings++;
    return false;
}

TEST(no_thread_runs_while_the_end_of_marking_is_watched)
{
    static const struct extension_ops ops = {.on[HOOK_MARKING_ENDED] = look_round};
    static struct extension extension;
    crew_start(grow_lists);
    lull_lock();
    lull_extend(&extension, &ops, 0);
    lull_unlock();
    crew_wait(3, 0);
    lull_lock();
    CHECK(markings);
    lull_listen(&extension, hook_bit(HOOK_MARKING_ENDED), false);
    lull_unlock();
    crew_stop();
}

static atomic_bool stressed;
static _Thread_local size_t own_pauses;

static void count_own_pauses(struct lull_observer *observer, const struct lull_event *event)
{
    (void)observer;
    own_pauses += event->kind == LULL_PAUSE_BEGINS && event->cause == LULL_BY_COLLECT;
}

static void expect_stress(unsigned worker, size_t count)
{
    (void)worker;
    bool expected = stressed;
    size_t before = own_pauses;
    CHECK(is_cell(new_cell(count), count) && (!expected || own_pauses > before));
}

TEST(stress_leaves_no_cpu_a_buffer)
{
    static struct lull_observer observer = {.notify = count_own_pauses};
    CHECK_OK(lull_add_observer(&observer));
    crew_start(expect_stress);
    crew_wait(0, 10);
    CHECK_OK(lull_set_stress(LULL_STRESS_CYCLE, 1));
    stressed = true;
    crew_wait(0, 3);
    crew_stop();
}

static atomic_bool holding, dismissed;

static void hold_until_dismissed(void)
{
    holding = true;
    while (!dismissed)
        sched_yield();
}

static void *hold_stdout(void *unused)
{
    CHECK_OK(lull_host_thread_begin());
    flockfile(stdout);
    hold_until_dismissed();
    funlockfile(stdout);
    return unused;
}

static void *hold_lock_and_mask(void *unused)
{
    CHECK_OK(lull_host_thread_begin());
    CHECK(new_cell(0));
    lull_lock();
    word saved = mask();
    hold_until_dismissed();
    unmask(saved);
    lull_unlock();
    return unused;
}

static pthread_t start_holder(void *(*body)(void *))
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    CHECK(!pthread_create(&thread, &attributes, body, NULL));
    while (!holding)
        sched_yield();
    return thread;
}

TEST(the_log_does_not_wait_for_a_thread_that_stands_still)
{
    int ends[2];
    int saved = dup(STDOUT_FILENO);
    CHECK(!pipe2(ends, O_NONBLOCK) && dup2(ends[1], STDOUT_FILENO) >= 0);
    pthread_t holder = start_holder(hold_stdout);
    lull_status status = lull_print_objects(NULL);
    dismissed = true;
    CHECK(dup2(saved, STDOUT_FILENO) >= 0 && !pthread_join(holder, NULL));
    CHECK(status == LULL_OK && read(ends[0], page.text, 4096) > 0 && strstr(page.text, "in all"));
}

TEST(a_dump_after_a_panic_waits_for_no_cpu)
{
    pthread_t holder = start_holder(hold_lock_and_mask);
    CHECK(lull_dump_stopped(&to_page, LULL_DUMP_GRAPH) == LULL_OK && stood_still_for(". "));
    CHECK_OK(lull_dump_to_debugger(LULL_DUMP_GRAPH));
    dismissed = true;
    CHECK(!pthread_join(holder, NULL));
}

static void *ask_without_joining(void *cell)
{
    CHECK(!lull_base(cell) && lull_take_error() == LULL_NOT_JOINED);
    CHECK(lull_verify(NULL) == LULL_NOT_JOINED);
    return NULL;
}

TEST(a_thread_that_has_not_joined_is_refused)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, ask_without_joining, new_cell(0)));
    CHECK(!pthread_join(thread, NULL));
}

/* The self-test spins in assembly, where ThreadSanitizer delivers no signal. */
#ifndef UNDER_THREAD_SANITIZER
static void (*spawned_body)(void *arg);

static void *run_spawned(void *arg)
{
    CHECK_OK(lull_host_thread_begin());
    spawned_body(arg);
    return NULL;
}

static bool spawn(void (*body)(void *arg), void *arg)
{
    pthread_t thread;
    spawned_body = body;
    return !pthread_create(&thread, NULL, run_spawned, arg) && !pthread_detach(thread);
}

TEST(the_selftest_passes_with_its_partner_on_another_cpu)
{
    int saved = dup(STDOUT_FILENO);
    int ends[2];
    CHECK(!pipe(ends) && dup2(ends[1], STDOUT_FILENO) >= 0);
    lull_status status = lull_selftest(NULL, 0, &(struct lull_selftest_hooks){.spawn = spawn});
    CHECK(dup2(saved, STDOUT_FILENO) >= 0 && read(ends[0], page.text, sizeof page.text - 1) > 0);
    if (status != LULL_OK)
        FAIL("%s", page.text);
    CHECK(!strstr(page.text, "no spawn hook"));
}
#endif
