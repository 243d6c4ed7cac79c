/* Counts the instructions of malloc and free on Cortex-M3, whichever library defines them. Each
 * figure is the mean of many rounds in steady state, with the loop around the calls. */
#include "../latency/cortex-m/counter.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef WITH_LULL
#include <lull/heap.h>
#endif

enum {
    SIZE = 24,
    ROUNDS = 1000,
    NOPS = 50
};

static void *volatile block;
static bool failed;

__attribute__((always_inline)) static inline unsigned long count(void (*round)(void))
{
    for (unsigned i = 0; i < ROUNDS; i++)
        round();
    const uint32_t began = counter_read();
    for (unsigned i = 0; i < ROUNDS; i++)
        round();
    const uint32_t counts = counter_read() - began;
    return (counts * 5 / COUNTS_PER_5_INSTRUCTIONS + ROUNDS / 2) / ROUNDS;
}

__attribute__((always_inline)) static inline void figure(const char *name, void (*round)(void))
{
    printf("# figure %s %lu\n", name, count(round));
    failed |= !block;
}

static void nothing(void)
{
    __asm__ volatile("");
}

__attribute__((always_inline)) static inline void nops(void)
{
    __asm__ volatile(".rept %c0; nop; .endr" : : "i"(NOPS));
}

static void pair(void)
{
    free(block = malloc(SIZE));
}

#ifdef WITH_LULL
static void collectable(void)
{
    block = lull_alloc(SIZE);
}

static void uncollectable(void)
{
    block = lull_alloc_uncollectable(SIZE);
}
#endif

int main(void)
{
    machine_start();
    const unsigned long loop = count(nothing);
    const bool exact = count(nops) == loop + NOPS;
    printf("1..2\n%sok 1 the timer counts instructions\n", exact ? "" : "not ");
    printf("# figure loop %lu\n", loop);

    figure("malloc", pair);
#ifdef WITH_LULL
    figure("collectable", collectable);
    figure("uncollectable", uncollectable);
#endif
    printf("%sok 2 there is memory\n", failed ? "not " : "");
    return failed || !exact;
}
