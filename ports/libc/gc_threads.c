/* The threads of gc.h, in a Linux process and with LULL_SMP. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef GC_NO_THREAD_REDIRECTS
#define GC_NO_THREAD_REDIRECTS
#endif
#include "../../gc/compat/include/gc.h"

/* Outside the test below, as the single file has each header only where it first comes. */
#include <lull/host.h>
#include <lull/port.h>

#if defined(LULL_SMP) && defined(__linux__) && __STDC_HOSTED__
#include "../linux/include/gc/gc_pthread_redirects.h"
#include <errno.h>
#include <semaphore.h>

/* Keeps a thread's result from its end until it is joined. It is a plain object. */
struct outcome {
    struct outcome *next;
    pthread_t thread;
    void *result;
};

/* On the creator's stack, which keeps the argument alive until the new thread is registered. */
struct launch {
    void *(*body)(void *argument);
    void *argument;
    struct outcome *outcome; /* NULL for a thread that starts detached */
    bool registered;
    sem_t started;
};

static struct outcome *joinable; /* under Lull's lock */
static _Thread_local struct outcome *own_outcome;

void GC_allow_register_threads(void)
{
    GC_init();
}

int GC_get_stack_base(struct GC_stack_base *base)
{
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes))
        return GC_NO_MEMORY;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    base->mem_base = (char *)low + size;
    return GC_SUCCESS;
}

void *GC_call_with_stack_base(GC_stack_base_func function, void *data)
{
    struct GC_stack_base base = {__builtin_frame_address(0)};
    return function(&base, data);
}

int GC_register_my_thread(const struct GC_stack_base *base)
{
    (void)base;
    lull_status status = lull_host_thread_begin();
    if (status == LULL_NOT_STARTED)
        lull_port_panic("GC_register_my_thread was called before GC_INIT");
    if (status == LULL_ALREADY_STARTED)
        return GC_DUPLICATE;
    return status == LULL_OK ? GC_SUCCESS : GC_NO_MEMORY;
}

int GC_unregister_my_thread(void)
{
    if (lull_host_thread_end() != LULL_OK)
        lull_port_panic("GC_unregister_my_thread was called by a thread that is not registered");
    return GC_SUCCESS;
}

int GC_thread_is_registered(void)
{
    return lull_thread_current() != NULL;
}

static void *list_outcome(void *outcome)
{
    LULL_STORE(((struct outcome *)outcome)->next, joinable);
    return joinable = outcome;
}

static void *find_outcome(void *thread)
{
    struct outcome *outcome = joinable;
    while (outcome && !pthread_equal(outcome->thread, *(pthread_t *)thread))
        outcome = outcome->next;
    return outcome;
}

static void *unlist_outcome(void *outcome)
{
    struct outcome **link = &joinable;
    while (*link && *link != outcome)
        link = &(*link)->next;
    if (*link)
        LULL_STORE(*link, (*link)->next);
    return NULL;
}

static void *keep_result(void *result)
{
    if (own_outcome)
        LULL_STORE(own_outcome->result, result);
    return result;
}

/* The host's port unregisters the thread when it exits. */
static void *run_registered(void *arg)
{
    struct launch *launch = arg;
    if (lull_host_thread_begin() != LULL_OK) {
        sem_post(&launch->started);
        return NULL;
    }
    void *(*body)(void *) = launch->body;
    void *argument = launch->argument;
    if ((own_outcome = launch->outcome)) {
        own_outcome->thread = pthread_self();
        GC_call_with_alloc_lock(list_outcome, own_outcome);
    }
    launch->registered = true;
    sem_post(&launch->started);
    return keep_result(body(argument));
}

int GC_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                      void *argument)
{
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    bool joins = state == PTHREAD_CREATE_JOINABLE;
    GC_init();
    struct launch launch = {.body = body, .argument = argument};
    if (joins && !(launch.outcome = GC_NEW(struct outcome)))
        return EAGAIN;

    sem_init(&launch.started, 0, 0);
    int error = pthread_create(thread, attributes, run_registered, &launch);
    while (!error && sem_wait(&launch.started))
        ; /* a signal came first */
    sem_destroy(&launch.started);
    if (error || launch.registered)
        return error;
    if (joins)
        pthread_join(*thread, NULL);
    return EAGAIN;
}

/* Both look first: afterwards a new thread may have the same name. */
int GC_pthread_join(pthread_t thread, void **result)
{
    void *outcome = GC_call_with_alloc_lock(find_outcome, &thread);
    int error = pthread_join(thread, result);
    if (!error)
        GC_call_with_alloc_lock(unlist_outcome, outcome);
    return error;
}

int GC_pthread_detach(pthread_t thread)
{
    void *outcome = GC_call_with_alloc_lock(find_outcome, &thread);
    int error = pthread_detach(thread);
    if (!error)
        GC_call_with_alloc_lock(unlist_outcome, outcome);
    return error;
}

void GC_pthread_exit(void *result)
{
    pthread_exit(keep_result(result));
}

/* Every collection would wait for a thread that blocked Lull's signal. */
int GC_pthread_sigmask(int how, const sigset_t *signals, sigset_t *old)
{
    if (!signals || how == SIG_UNBLOCK)
        return pthread_sigmask(how, signals, old);
    sigset_t others = *signals;
    sigdelset(&others, SIGURG);
    return pthread_sigmask(how, &others, old);
}

#endif
