/* Running one function on several threads at once. */
#include "bench.h"

#ifdef HEAP_HAS_THREADS

enum {
    MOST_THREADS = 8
};

static pthread_barrier_t meeting;
static void (*shared_body)(bool leads);

static void *follow(void *unused)
{
    check(heap_thread_begin(), "a thread was refused");
    shared_body(false);
    return unused;
}

void on_each_thread(void (*body)(bool leads))
{
    pthread_t others[MOST_THREADS];
    check(options.threads <= MOST_THREADS, "too many threads");
    pthread_barrier_init(&meeting, NULL, (unsigned)options.threads);
    shared_body = body;
    for (size_t i = 1; i < options.threads; i++)
        check(!pthread_create(&others[i], NULL, follow, NULL), "a thread did not start");
    body(true);
    for (size_t i = 1; i < options.threads; i++)
        pthread_join(others[i], NULL);
}

void threads_meet(void)
{
    pthread_barrier_wait(&meeting);
}

#else

void on_each_thread(void (*body)(bool leads))
{
    body(true);
}

void threads_meet(void)
{
}

#endif
