/* What every way of running the plays needs. */
#include "plays.h"

#include <gc.h>
#include <lull/control.h>
#include <lull/malloc.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

enum {
    HEAP_BYTES = 48 * 1024,
    SLICE_WORK = 32,
    CANARY = 0x5a
};

bool has_last_pause = true;
uint32_t (*last_pause_clock)(void);
uint32_t last_pause_time;

void __real_lull_last_pause(void);
void __wrap_lull_last_pause(void);

void __wrap_lull_last_pause(void)
{
    const uint32_t began = last_pause_clock ? last_pause_clock() : 0;
    if (has_last_pause)
        __real_lull_last_pause();
    if (last_pause_clock)
        last_pause_time = last_pause_clock() - began;
}

void *take_block(size_t size)
{
#ifdef __linux__
    return GC_malloc(size);
#else
    return malloc(size);
#endif
}

/* newlib-nano allocates before main. In the plays only lull_step collects, as the heap never runs
 * short. */
lull_status lull_malloc_start(void)
{
    static _Alignas(16) char heap[HEAP_BYTES * (sizeof(void *) / 4)];
    const struct lull_config config = {.slice_work = SLICE_WORK};
    return lull_init(heap, sizeof heap, &config);
}

void start_stage(void)
{
    lull_malloc_start();
    GC_INIT();
    if (!take_block(1) || lull_turn_strict() != LULL_OK)
        abort();
}

/* An object is new each time, so that what one play has lent does not cover for the next. The
 * variable, number 1, stays lent. */
union place *place_number(int number)
{
    static union place variable;
    static union place *volatile object;
    if (number)
        return memset(&variable, 0, sizeof variable);
    GC_free(object);
    object = NULL;
    lull_collect();
    return object = take_block(sizeof *object);
}

static NOINLINE void scrub(void)
{
    volatile uintptr_t words[sizeof(void *) == 4 ? 400 : 2000];
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        words[i] = 0;
}

static NOINLINE uintptr_t make(const struct play *play, union place *place, char *volatile *held)
{
    char *victim = take_block(VICTIM_BYTES);
    strcpy(victim, "12.5 and more");
    victim[VICTIM_BYTES - 1] = CANARY;
    if (play->prepare)
        play->prepare(place, victim);
    *held = victim;
    return ~(uintptr_t)victim;
}

uintptr_t make_victim(const struct play *play, union place *place, char *volatile *held)
{
    uintptr_t hidden = make(play, place, held);
    scrub();
    return hidden;
}

static NOINLINE void act(const struct play *play, union place *place, char *volatile *held)
{
    char *victim = *held;
    *held = NULL;
    play->act(place, victim);
}

void act_and_drop(const struct play *play, union place *place, char *volatile *held)
{
    act(play, place, held);
    scrub();
}

void begin_cycle(void)
{
    lull_request_cycle();
    lull_step();
}

void end_cycle(void)
{
    while (lull_current_phase() != LULL_RESTING)
        lull_step();
}

bool survived(const struct play *play, union place *place, uintptr_t hidden)
{
    const char *victim = (const char *)~hidden;
    const bool lives = play->made
                           ? lull_base(play->made(place)) != NULL
                           : lull_base(victim) == victim && victim[VICTIM_BYTES - 1] == CANARY;
    if (play->finish)
        play->finish(place);
    return lives;
}
