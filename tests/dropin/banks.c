/* Firmware that hands malloc its memory map before anything else, and watches mallinfo. */
#define _GNU_SOURCE
#include "../support/tap.h"
#include <lull/bank.h>
#include <lull/control.h>
#include <malloc.h>
#include <stdlib.h>

#define PSRAM ((char *)0x21000000)

enum {
    MIB = 1 << 20,
    RANGES = 300,
    RANGE_SIZE = 4096
};

static char *const dma = PSRAM + 8 * MIB;
static void *volatile block;

static void banks_may_come_before_the_first_malloc(void)
{
    CHECK_OK(lull_add_bank(dma, 4 * MIB, LULL_BANK_CLOSED));
    for (size_t i = 0; i < RANGES; i++)
        CHECK_OK(lull_add_memory(PSRAM + i * 77 % RANGES * 2 * RANGE_SIZE, RANGE_SIZE));
    CHECK_OK(lull_add_memory(PSRAM + 4 * MIB, 2 * MIB));
    CHECK(block = malloc(MIB));
    free(block);
    CHECK(!(block = malloc(3 * MIB)));
}

static void mallinfo_returns_to_where_it_was_and_keeps_the_peak(void)
{
    const size_t before = mallinfo().uordblks;
    for (size_t size = 1; size < MIB; size *= 5) {
        CHECK(block = malloc(size));
        CHECK_LE(before + size, mallinfo().uordblks);
        free(block);
        CHECK_EQ(mallinfo().uordblks, before);
        CHECK_LE(before + size, mallinfo().usmblks);
    }
}

static void an_aligned_block_stays_aligned_when_it_moves(void)
{
    block = memalign(256, 10);
    for (size_t size = 30; size < MIB; size *= 3) {
        block = realloc(block, size);
        CHECK(block && (uintptr_t)block % 256 == 0);
    }
    free(block);
}

static void every_open_bank_is_used(void)
{
    size_t in_ranges = 0;
    block = NULL;
    for (void **link; (link = malloc(2000)); block = link) {
        *link = block;
        CHECK((char *)link < dma);
        in_ranges += (uintptr_t)link - (uintptr_t)PSRAM < 4 * MIB;
    }
    CHECK_LE(RANGES, in_ranges);
}

static void strict_mode_is_refused_without_the_plugin(void)
{
    CHECK(lull_turn_strict() == LULL_BAD_CONFIG);
}

int main(void)
{
    RUN(banks_may_come_before_the_first_malloc);
    RUN(mallinfo_returns_to_where_it_was_and_keeps_the_peak);
    RUN(an_aligned_block_stays_aligned_when_it_moves);
    RUN(every_open_bank_is_used);
    RUN(strict_mode_is_refused_without_the_plugin);
    return finish_tests();
}
