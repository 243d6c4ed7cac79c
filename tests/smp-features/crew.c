/* The threads of a test, and the objects that most of them use. */
#define _GNU_SOURCE
#include "../../gc/plan/incremental/pacer.h"
#include "rig.h"
#include <lull/host.h>
#include <lull/stats.h>
#include <pthread.h>
#include <unistd.h>

enum {
    TURNS = 500,
    TURNS_BETWEEN_RESTS = 200,
    CAREFUL_TURNS = 64,
    IDLE_SLICES = 16,
    TURNS_BETWEEN_NAPS = 32, /* there may be fewer cores than threads */
    NAP_MICROSECONDS = 500
};

static const struct lull_field cell_fields[] = {LULL_REF(struct cell, next)};
const struct lull_type cell_type = {LULL_LAYOUT(struct cell, cell_fields)};

static pthread_t threads[WORKERS + 2];
static void (*take_turn)(unsigned worker, size_t count);
static atomic_size_t turns_taken[WORKERS];
static atomic_size_t laps, ticks;
static atomic_bool over;
static _Thread_local bool has_just_rested = true;

struct cell *new_cell(uintptr_t number)
{
    struct cell *cell = lull_new(&cell_type);
    CHECK(cell);
    cell->number = number;
    cell->check = ~number;
    return cell;
}

/* Only after a rest is lull_base asked: its lock orders the caller with the markers, and would hide
 * races. */
bool is_cell(const struct cell *cell, uintptr_t number)
{
    return cell && (!has_just_rested || lull_base(cell) == cell) && cell->number == number &&
           cell->check == ~number;
}

size_t cycles_so_far(void)
{
    struct lull_stats stats;
    CHECK_OK(lull_get_stats(&stats));
    return stats.counters.cycles;
}

/* Relaxed, so that the crew itself orders nothing for ThreadSanitizer. */
static bool is_over(void)
{
    return atomic_load_explicit(&over, memory_order_relaxed);
}

static size_t turns_of(unsigned worker)
{
    return atomic_load_explicit(&turns_taken[worker], memory_order_relaxed);
}

/* Leaves the thread's local data out of its stack: a sanitizer's would take long to scan. */
static void begin_below(const void *frame)
{
    CHECK_OK(lull_host_thread_begin());
    lull_lock();
    lull_thread_current()->stack_high = frame;
    lull_unlock();
}

/* Until a whole cycle has passed, which frees whatever the last turns left unprotected. */
static void rest(void)
{
    size_t goal = atomic_load_explicit(&laps, memory_order_relaxed) + 2;
    while (atomic_load_explicit(&laps, memory_order_relaxed) < goal && !is_over())
        usleep(NAP_MICROSECONDS);
}

static void *work(void *arg)
{
    unsigned worker = (unsigned)(uintptr_t)arg;
    begin_below(__builtin_frame_address(0));
    for (size_t count = 0; !is_over(); count++) {
        size_t since_rest = count % (TURNS_BETWEEN_RESTS + worker);
        if (count && !since_rest)
            rest();
        has_just_rested = since_rest < CAREFUL_TURNS;
        take_turn(worker, count);
        atomic_store_explicit(&turns_taken[worker], count + 1, memory_order_relaxed);
        if (count % TURNS_BETWEEN_NAPS == 0)
            usleep(1);
    }
    CHECK_OK(lull_host_thread_end());
    return NULL;
}

static bool has_idled_enough(void *slices)
{
    return ++*(unsigned *)slices > IDLE_SLICES;
}

/* Idle time marks without the lock, and a step forces the round that running threads spoil. */
static void *collect(void *unused)
{
    CHECK_OK(lull_smp_join());
    while (!is_over()) {
        lull_request_cycle();
        lull_idle(has_idled_enough, &(unsigned){0});
        for (unsigned i = 0; i < IDLE_SLICES && lull_current_phase() != LULL_RESTING; i++)
            lull_step();
        if (lull_current_phase() == LULL_RESTING) {
            atomic_fetch_add_explicit(&laps, 1, memory_order_relaxed);
            usleep(1);
        }
    }
    CHECK_OK(lull_smp_leave());
    return unused;
}

/* A heap thread that never calls Lull, so that only being stopped can keep it still. */
static void *tick(void *unused)
{
    begin_below(__builtin_frame_address(0));
    while (!is_over()) {
        atomic_fetch_add_explicit(&ticks, 1, memory_order_relaxed);
        usleep(NAP_MICROSECONDS);
    }
    return unused;
}

bool crew_stands_still(void)
{
    size_t before = atomic_load_explicit(&ticks, memory_order_relaxed);
    usleep(4 * NAP_MICROSECONDS);
    return atomic_load_explicit(&ticks, memory_order_relaxed) == before;
}

void crew_start(void (*turn)(unsigned worker, size_t count))
{
    take_turn = turn;
    for (uintptr_t i = 0; i <= WORKERS; i++)
        CHECK(!pthread_create(&threads[i], NULL, i < WORKERS ? work : collect, (void *)i));
    CHECK(!pthread_create(&threads[WORKERS + 1], NULL, tick, NULL));
    while (!atomic_load_explicit(&ticks, memory_order_relaxed))
        usleep(NAP_MICROSECONDS);
}

void crew_wait(size_t cycles, size_t turns)
{
    size_t goals[WORKERS];
    for (unsigned i = 0; i < WORKERS; i++)
        goals[i] = turns_of(i) + turns;
    for (unsigned i = 0; i < WORKERS; i++) {
        while (turns_of(i) < goals[i])
            usleep(NAP_MICROSECONDS);
    }
    for (size_t goal = cycles_so_far() + cycles; cycles_so_far() < goal;)
        usleep(NAP_MICROSECONDS);
}

void crew_stop(void)
{
    over = true;
    for (unsigned i = 0; i < LULL_COUNT(threads); i++)
        CHECK(!pthread_join(threads[i], NULL));
}

void crew_run(void (*turn)(unsigned worker, size_t count))
{
    crew_start(turn);
    crew_wait(0, TURNS);
    crew_stop();
}
