/* Unchanged C over lull-malloc, whose handler uses the heap in the middle of whatever main does. */
#include "../support/tap.h"
#include <lull.h>
#include <lull/stats.h>
#include <stdlib.h>
#include <string.h>

#define SYSTICK ((volatile uint32_t *)0xe000e010)

enum {
    TICKS = 3000,
    KEPT = 8,
    BLOCK_BYTES = 300, /* more than a reserve for handlers would serve */
    FAR_APART = 2000
};

static void (*volatile on_tick)(void);
static volatile size_t ticks;
static volatile size_t wrongs;

void arm_systick_isr(void);
void arm_systick_isr(void)
{
    on_tick();
    SYSTICK[1] = 60 + ticks++ % 97;
}

static void start_ticks(void (*handler)(void))
{
    on_tick = handler;
    ticks = wrongs = 0;
    SYSTICK[1] = 100;
    SYSTICK[2] = 0;
    SYSTICK[0] = 7;
}

static void stop_ticks(void)
{
    SYSTICK[0] = 0;
}

static size_t used(void)
{
    struct lull_stats stats;
    CHECK(lull_get_stats(&stats) == LULL_OK);
    return stats.used;
}

/* Replaces a block that is filled from its slot's address. False if either step goes wrong. */
static bool renew(unsigned char *volatile *slot, size_t size)
{
    unsigned char filling = (unsigned char)((uintptr_t)slot / sizeof *slot);
    unsigned char *block = *slot;
    bool whole = !block || (block[0] == filling && block[size - 1] == filling);
    free(block);
    *slot = block = malloc(size);
    return block && memset(block, filling, size) && whole;
}

static unsigned char *volatile handlers_blocks[KEPT];

static void renew_in_handler(void)
{
    wrongs += !renew(&handlers_blocks[ticks % KEPT], BLOCK_BYTES);
}

static void a_handler_is_served_while_main_allocates_and_collects(void)
{
    static unsigned char *volatile blocks[KEPT];
    static void *volatile leak;
    free(malloc(1));
    start_ticks(renew_in_handler);
    for (size_t i = 0; ticks < TICKS; i++) {
        CHECK(renew(&blocks[i % KEPT], 40));
        CHECK((leak = malloc(500))); /* so that there are collections */
    }
    stop_ticks();
    CHECK(!wrongs);
}

static void *volatile handed_over;

static void free_in_handler(void)
{
    free(handed_over);
    handed_over = NULL;
}

static void a_handlers_free_is_never_dropped(void)
{
    lull_collect();
    CHECK(lull_inhibit_collection() == LULL_OK);
    size_t before = used();
    start_ticks(free_in_handler);
    while (ticks < TICKS) {
        void *block = malloc(BLOCK_BYTES);
        CHECK(block);
        while (handed_over)
            free(malloc(24));
        handed_over = block;
    }
    while (handed_over)
        continue;
    stop_ticks();
    free(malloc(1));
    CHECK(used() < before + BLOCK_BYTES);
    CHECK(lull_allow_collection() == LULL_OK);
}

static char *volatile ends[FAR_APART];

static void swap_ends(void)
{
    char *first = ends[0];
    ends[0] = ends[FAR_APART - 1];
    ends[FAR_APART - 1] = first;
}

static NOINLINE uintptr_t put_block(char *volatile *slot, size_t before)
{
    char *block = malloc(BLOCK_BYTES);
    *slot = (char *)((uintptr_t)block - before);
    return ~(uintptr_t)block;
}

static NOINLINE bool lives(uintptr_t hidden)
{
    return lull_base((void *)~hidden) == (void *)~hidden;
}

static void collect(void)
{
    scrub_stack();
    lull_collect();
}

static void a_handler_may_move_a_pointer(void)
{
    uintptr_t hidden = put_block(&ends[0], 0);
    start_ticks(swap_ends);
    for (size_t i = 0; i < 100; i++) {
        collect();
        CHECK(lives(hidden));
    }
    stop_ticks();
    CHECK(ticks >= 100);
}

static void a_pointer_just_before_a_block_keeps_it(void)
{
    for (size_t before = 1; before <= 2 * sizeof(void *); before++) {
        uintptr_t hidden = put_block(&ends[1], before);
        collect();
        CHECK(lives(hidden));
    }
}

int main(void)
{
    RUN(a_handler_is_served_while_main_allocates_and_collects);
    RUN(a_handlers_free_is_never_dropped);
    RUN(a_handler_may_move_a_pointer);
    RUN(a_pointer_just_before_a_block_keeps_it);
    return finish_tests();
}
