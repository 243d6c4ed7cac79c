#define _GNU_SOURCE
#include "rig.h"
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SECONDS_FOR_A_HANG = 30,
    STACK_BYTES = 128 << 10,
    PRIZE_BYTES = 100,
    PRIZE_FILLING = 0x5a
};

static atomic_uint step_reached;

lull_status try_to_start(struct lull_config config)
{
    void *pool = mmap(NULL, POOL_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pool != MAP_FAILED);
    return lull_init(pool, POOL_BYTES, &config);
}

static void *run_body(void *body)
{
    ((void (*)(void))body)();
    return NULL;
}

static void *run_body_in_heap(void *body)
{
    CHECK_OK(lull_host_thread_begin());
    run_body(body);
    CHECK_OK(lull_host_thread_end());
    return NULL;
}

static pthread_t start(void *(*run)(void *), void (*body)(void))
{
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, STACK_BYTES));
    CHECK(!pthread_create(&thread, &attributes, run, (void *)body));
    pthread_attr_destroy(&attributes);
    return thread;
}

pthread_t start_thread(void (*body)(void))
{
    return start(run_body, body);
}

pthread_t start_heap_thread(void (*body)(void))
{
    return start(run_body_in_heap, body);
}

void join(pthread_t thread)
{
    CHECK(!pthread_join(thread, NULL));
}

void reach_step(unsigned step)
{
    CHECK_EQ(atomic_exchange(&step_reached, step), step - 1);
}

void await_step(unsigned step)
{
    while (step_reached < step)
        sched_yield();
}

struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    CHECK_OK(lull_get_stats(&stats));
    return stats;
}

struct lull_cpu_stats stats_of(unsigned cpu)
{
    struct lull_cpu_stats stats;
    CHECK_OK(lull_get_cpu_stats(cpu, &stats));
    return stats;
}

void *make_prize(void)
{
    void *prize = lull_alloc_data(PRIZE_BYTES);
    CHECK(prize);
    return memset(prize, PRIZE_FILLING, PRIZE_BYTES);
}

bool is_intact(const void *prize)
{
    const unsigned char *bytes = prize;
    return lull_base(prize) == prize && bytes[0] == PRIZE_FILLING &&
           !memcmp(bytes, bytes + 1, PRIZE_BYTES - 1);
}

/* The marker's frames leave addresses of other threads' objects behind. A later signal frame has
 * gaps that the kernel does not write, and a scan of the stack would find them there. */
__attribute__((noinline)) static void wipe_dead_stack(void)
{
    char dead[STACK_BYTES / 8];
    explicit_bzero(dead, sizeof dead);
}

void collect_exactly(void)
{
    CHECK_OK(lull_stackless_begin());
    lull_collect();
    wipe_dead_stack();
    CHECK_OK(lull_stackless_end());
    CHECK_ERROR(LULL_OK);
}

static void run_with_alarm(void (*test)(void))
{
    alarm(SECONDS_FOR_A_HANG);
    test();
}

int main(int argc, char **argv)
{
    return run_tests(argc > 1 ? argv[1] : NULL, &(struct setting){"", run_with_alarm}, 1);
}
