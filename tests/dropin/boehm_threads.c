/* Threads, against Boehm's library and against lull-gc. As in boehm.c, most of what is dead must
 * die, and all that must live does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>

/* Before gc.h redirects the name. */
static int create_unregistered(pthread_t *thread, void *(*body)(void *))
{
    return pthread_create(thread, NULL, body, NULL);
}

#define GC_THREADS
#include "../support/tap.h"
#include <gc.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

enum {
    THREADS = 4,
    MANY = 200,
    LONG = 5000
};

/* Boehm's library keeps only what a thread returns. */
#ifdef LULL_GC_H
#define EXIT_KEEPS_RESULT true
#else
#define EXIT_KEEPS_RESULT false
#endif

struct node {
    struct node *next;
    size_t number;
};

static atomic_int stage;

static void wait_for_stage(int wanted)
{
    while (stage < wanted)
        sched_yield();
}

static NOINLINE struct node *make_list(size_t length)
{
    struct node *list = NULL;
    for (size_t i = 0; i < length; i++) {
        struct node *node = GC_NEW(struct node);
        node->next = list;
        node->number = i;
        list = node;
    }
    return list;
}

static bool is_list(const struct node *list, size_t length)
{
    for (; list && length && list->number == length - 1; list = list->next)
        length--;
    return !list && !length;
}

/* Frees what is dead, and reuses it. */
static NOINLINE void collect_and_churn(void)
{
    scrub_stack();
    GC_gcollect();
    for (size_t i = 0; i < 20000; i++)
        memset(GC_MALLOC(sizeof(struct node)), 0x55, sizeof(struct node));
}

static void *verdict(bool good)
{
    return good ? &stage : NULL;
}

static bool joins_well(pthread_t thread)
{
    void *result = NULL;
    return !pthread_join(thread, &result) && result == verdict(true);
}

static bool all_do_well(void *(*body)(void *))
{
    pthread_t threads[THREADS];
    bool good = true;
    for (size_t i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, body, NULL))
            return false;
    }
    for (size_t i = 0; i < THREADS; i++)
        good &= joins_well(threads[i]);
    return good;
}

static void *keep_a_list(void *unused)
{
    (void)unused;
    struct node *list = make_list(LONG);
    bool good = GC_thread_is_registered();
    for (size_t i = 0; i < 10; i++)
        good &= is_list(make_list(LONG), LONG);
    collect_and_churn();
    return verdict(good && is_list(list, LONG));
}

static void each_stack_is_a_root(void)
{
    GC_word before = GC_get_gc_no();
    CHECK(all_do_well(keep_a_list));
    CHECK(GC_get_gc_no() > before);
    CHECK(GC_get_heap_size() < 16 << 20);
}

static void *check_argument(void *list)
{
    wait_for_stage(1);
    return verdict(is_list(list, MANY));
}

static NOINLINE int start_with_list(pthread_t *thread)
{
    return pthread_create(thread, NULL, check_argument, make_list(MANY));
}

static void the_argument_lives(void)
{
    pthread_t thread;
    stage = 0;
    CHECK(!start_with_list(&thread));
    collect_and_churn();
    stage = 1;
    CHECK(joins_well(thread));
}

static pthread_key_t farewell;

static void note_exit(void *unused)
{
    (void)unused;
    stage++;
}

static void *give_list(void *exits)
{
    pthread_setspecific(farewell, &farewell);
    if (exits)
        pthread_exit(make_list(MANY));
    return make_list(MANY);
}

static void the_result_lives_until_the_join(void)
{
    pthread_t threads[2];
    stage = 0;
    CHECK(!pthread_key_create(&farewell, note_exit));
    CHECK(!pthread_create(&threads[0], NULL, give_list, NULL));
    CHECK(!pthread_create(&threads[1], NULL, give_list, EXIT_KEEPS_RESULT ? &farewell : NULL));
    wait_for_stage(2);
    collect_and_churn();
    for (size_t i = 0; i < 2; i++) {
        void *list = NULL;
        CHECK(!pthread_join(threads[i], &list) && is_list(list, MANY));
    }
}

static void *pass_by(void *detaches)
{
    if (detaches)
        pthread_detach(pthread_self());
    pthread_setspecific(farewell, &farewell);
    return GC_MALLOC(100 << 10);
}

/* More than either library has room for at once, and more results than fit in the heap. */
static void detached_threads_leave_nothing_behind(void)
{
    pthread_attr_t detached;
    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    stage = 0;
    for (int i = 0; i < 90; i++) {
        pthread_t thread;
        CHECK(!pthread_create(&thread, i % 3 ? NULL : &detached, pass_by,
                              i % 3 == 1 ? &farewell : NULL));
        CHECK(i % 3 != 2 || !pthread_detach(thread));
        wait_for_stage(i + 1);
    }
    pthread_attr_destroy(&detached);
    GC_gcollect();
    CHECK(GC_get_heap_size() - GC_get_free_bytes() < 2 << 20);
}

static void *register_by_hand(void *unused)
{
    (void)unused;
    struct GC_stack_base base;
    bool good = !GC_thread_is_registered() && GC_get_stack_base(&base) == GC_SUCCESS &&
                (char *)base.mem_base > (char *)&base &&
                GC_register_my_thread(&base) == GC_SUCCESS &&
                GC_register_my_thread(&base) == GC_DUPLICATE && GC_thread_is_registered();
    struct node *list = make_list(MANY);
    stage = 1;
    wait_for_stage(2);
    good &= is_list(list, MANY) && GC_unregister_my_thread() == GC_SUCCESS;
    return verdict(good && !GC_thread_is_registered());
}

static void a_foreign_thread_registers_itself(void)
{
    pthread_t thread;
    stage = 0;
    GC_allow_register_threads();
    CHECK(!create_unregistered(&thread, register_by_hand));
    wait_for_stage(1);
    collect_and_churn();
    stage = 2;
    CHECK(joins_well(thread));
}

static void *block_every_signal(void *unused)
{
    (void)unused;
    sigset_t all;
    sigfillset(&all);
    bool good = !pthread_sigmask(SIG_BLOCK, &all, NULL);
    stage = 1;
    wait_for_stage(2);
    return verdict(good);
}

static void blocking_signals_stops_no_collection(void)
{
    pthread_t thread;
    stage = 0;
    CHECK(!pthread_create(&thread, NULL, block_every_signal, NULL));
    wait_for_stage(1);
    GC_gcollect();
    stage = 2;
    CHECK(joins_well(thread));
}

static atomic_size_t finalized, damaged;

static void finalize_list(void *list, void *unused)
{
    (void)unused;
    damaged += !is_list(list, 3);
    finalized++;
}

static void *reveal(void *link)
{
    GC_hidden_pointer hidden = *(GC_hidden_pointer *)link;
    return hidden ? GC_REVEAL_POINTER(hidden) : NULL;
}

static void *watch_lists_die(void *unused)
{
    (void)unused;
    GC_hidden_pointer *links = GC_MALLOC_ATOMIC(MANY * sizeof *links);
    bool good = true;
    for (size_t i = 0; i < MANY; i++) {
        struct node *list = make_list(3);
        links[i] = GC_HIDE_POINTER(list);
        good &= GC_general_register_disappearing_link((void **)&links[i], list) == GC_SUCCESS;
        GC_register_finalizer(list, finalize_list, NULL, NULL, NULL);
        if (i % 50 == 0)
            collect_and_churn();
        struct node *earlier = GC_call_with_alloc_lock(reveal, &links[i / 2]);
        good &= !earlier || is_list(earlier, 3);
    }
    return verdict(good);
}

static void finalizers_and_links_work_in_every_thread(void)
{
    CHECK(all_do_well(watch_lists_die));
    collect_and_churn();
    GC_invoke_finalizers();
    CHECK(finalized > THREADS * MANY * 9 / 10 && finalized <= (size_t)THREADS * MANY && !damaged);
}

int main(void)
{
    GC_INIT();
    RUN(each_stack_is_a_root);
    RUN(the_argument_lives);
    RUN(the_result_lives_until_the_join);
    RUN(detached_threads_leave_nothing_behind);
    RUN(a_foreign_thread_registers_itself);
    RUN(blocking_signals_stops_no_collection);
    RUN(finalizers_and_links_work_in_every_thread);
    return finish_tests();
}
