/* The roots of heap threads other than the first. */
#define _GNU_SOURCE
#include "rig.h"

#ifdef LULL_SMP
#include <link.h>
#include <lull/host.h>
#include <lull/stats.h>
#include <lull/thread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    VISITS = 40
};

static sem_t ready, go_on;
static pthread_key_t keys[KEYS];
static hidden prizes[8];
static size_t prize_count;

static void wait_for(sem_t *turn)
{
    while (sem_wait(turn))
        ; /* Lull's signal came first */
}

/* Lets the first thread collect, with this one's stack and registers out of sight. */
static void stand_by(void)
{
    CHECK_OK(lull_stackless_begin());
    sem_post(&ready);
    wait_for(&go_on);
    CHECK_OK(lull_stackless_end());
}

static pthread_t start_until_ready(void *(*body)(void *))
{
    pthread_t thread;
    CHECK(!sem_init(&ready, 0, 0) && !sem_init(&go_on, 0, 0));
    CHECK(!pthread_create(&thread, NULL, body, NULL));
    wait_for(&ready);
    return thread;
}

static void finish(pthread_t thread)
{
    CHECK(!sem_post(&go_on) && !pthread_join(thread, NULL));
}

/* The body's prizes live while it stands by, and die with its thread. */
static void check_prizes_of(void *(*body)(void *))
{
    pthread_t thread = start_until_ready(body);
    collect();
    for (size_t i = 0; i < prize_count; i++)
        CHECK(is_alive(prizes[i]));
    finish(thread);
    collect();
    for (size_t i = 0; i < prize_count; i++)
        CHECK(!is_alive(prizes[i]));
}

static void *fill_locals(void *unused)
{
    static _Thread_local void *in_program;
    CHECK_OK(lull_host_thread_begin());
    prizes[prize_count++] = put_prize(&in_program);
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        prizes[prize_count++] = put_prize(plugin_in(load(models[i]))->local());
    stand_by();
    return unused;
}

TEST(each_thread_has_thread_local_data_in_every_model)
{
    start((struct lull_config){0});
    check_prizes_of(fill_locals);
}

static void *fill_keys(void *unused)
{
    CHECK_OK(lull_host_thread_begin());
    for (size_t i = 0; i < KEYS; i += 33)
        put_in_key(keys[i], prizes[prize_count++] = make_prize());
    stand_by();
    return unused;
}

TEST(each_thread_has_keys)
{
    start((struct lull_config){0});
    make_keys(keys);
    check_prizes_of(fill_keys);
}

static void destroy_key(void *unused)
{
    (void)unused;
    sem_post(&ready);
    wait_for(&go_on);
}

static void *leave_key_behind(void *unused)
{
    CHECK_OK(lull_host_thread_begin());
    put_in_key(keys[0], make_prize());
    put_in_key(keys[1], prizes[prize_count++] = make_prize());
    scrub();
    return unused;
}

TEST(a_key_keeps_its_value_until_its_destructor_runs)
{
    start((struct lull_config){0});
    CHECK(!pthread_key_create(&keys[0], destroy_key) && !pthread_key_create(&keys[1], NULL));
    check_prizes_of(leave_key_behind);
}

static int hold_loader(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info;
    (void)size;
    (void)unused;
    stand_by();
    return 1;
}

static void *stop_in_loader(void *unused)
{
    CHECK_OK(lull_host_thread_begin());
    prizes[prize_count++] = put_prize(plugin_in(load(models[0]))->local());
    dl_iterate_phdr(hold_loader, NULL);
    return unused;
}

TEST(a_thread_may_stand_still_with_the_loaders_lock)
{
    start((struct lull_config){0});
    check_prizes_of(stop_in_loader);
}

static atomic_bool stop;

static void *visit_library(void *unused)
{
    CHECK_OK(lull_host_thread_begin());
    void *library = load(models[0]);
    hidden prize = put_prize(plugin_in(library)->local());
    put_in_key(keys[KEYS - 1], prize);
    scrub();
    sem_post(&ready);
    CHECK(!dlclose(load(models[2])) && is_alive(prize) && !dlclose(library));
    return unused;
}

static void *send_visitors(void *unused)
{
    for (pthread_t thread; !stop;)
        CHECK(!pthread_create(&thread, NULL, visit_library, NULL) && !pthread_join(thread, NULL));
    return unused;
}

TEST(heap_threads_may_load_unload_and_end_during_a_scan)
{
    start((struct lull_config){0});
    make_keys(keys);
    hidden prize = put_prize(plugin_in(load(models[1]))->in_bss);
    pthread_t thread = start_until_ready(send_visitors);
    for (size_t i = 0; i < VISITS; i++) {
        collect();
        CHECK(is_alive(prize));
        wait_for(&ready); /* or one collection after another would leave them no time */
    }
    stop = true;
    CHECK(!pthread_join(thread, NULL));
}

static const struct plugin *plugin;

static void *arrive_with_prize(void *unused)
{
    put(plugin->local(), prizes[0]);
    sem_post(&ready);
    scrub();
    wait_for(&go_on);
    CHECK_OK(lull_host_thread_begin());
    stand_by();
    return unused;
}

static bool step_marking(void)
{
    struct lull_stats stats;
    scrub();
    lull_step();
    CHECK_OK(lull_get_stats(&stats));
    return stats.phase == LULL_MARKING;
}

/* False if marking has ended before that slice. The starter lets go once the thread has begun. */
static bool arrive_after(size_t slices)
{
    void *held;
    prizes[0] = put_prize(&held);
    pthread_t thread = start_until_ready(arrive_with_prize);
    lull_request_cycle();
    bool marking = true;
    while (marking && slices--)
        marking = step_marking();
    sem_post(&go_on);
    wait_for(&ready);
    put(&held, ~(hidden)0);
    while (step_marking())
        ;
    collect();
    CHECK(is_alive(prizes[0]));
    finish(thread);
    return marking;
}

TEST(a_thread_may_bring_thread_local_data_into_a_strict_cycle)
{
    start((struct lull_config){.strict = true, .slice_work = 1 << 20});
    plugin = plugin_in(load(models[0]));
    for (size_t slices = 1; arrive_after(slices); slices++)
        ;
}

/* It rests with the prize on its stack, then stackless with the prize in a key, and so on. */
static void *juggle_prize(void *unused)
{
    void *held;
    CHECK_OK(lull_host_thread_begin());
    prizes[0] = make_prize();
    while (!stop) {
        put(&held, prizes[0]);
        put_in_key(keys[0], ~(hidden)0);
        scrub();
        sem_post(&ready);
        wait_for(&go_on);
        put_in_key(keys[0], prizes[0]);
        put(&held, ~(hidden)0);
        scrub();
        stand_by();
    }
    return unused;
}

TEST(a_thread_may_set_a_key_and_go_stackless_in_a_strict_cycle)
{
    start((struct lull_config){.strict = true, .slice_work = 32});
    make_keys(keys);
    pthread_t thread = start_until_ready(juggle_prize);
    unsigned seed = 1;
    for (size_t cycle = 0; cycle < 10 * VISITS; cycle++) {
        lull_request_cycle();
        while (step_marking()) {
            if (rand_r(&seed) & 256) {
                sem_post(&go_on);
                wait_for(&ready);
            }
        }
        while (lull_step())
            ;
        CHECK(is_alive(prizes[0]));
    }
    stop = true;
    sem_post(&go_on);
    finish(thread);
}

#endif
