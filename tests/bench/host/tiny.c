/* How much can be live in a microcontroller's RAM, under churn, before an allocation fails. */
#include "bench.h"

#include <string.h>

enum {
    REGION = 64 << 10,
    LEAST_SIZE = 8,
    MOST_SIZE = 256,
    REPLACEMENTS_PER_SLOT = 100,
    MOST_SLOTS = REGION / LEAST_SIZE
};

/* In static data, as firmware would have them. */
static unsigned char *slots[MOST_SLOTS];
static uint16_t slot_sizes[MOST_SLOTS];

static bool is_intact(size_t slot)
{
    for (size_t at = 0; at < slot_sizes[slot]; at++)
        if (slots[slot][at] != (unsigned char)slot)
            return false;
    return true;
}

static bool replace(size_t slot, uint16_t size)
{
    check(is_intact(slot), "an object was overwritten");
    unsigned char *object = heap_alloc(size);
    if (object) {
        slots[slot] = memset(object, (unsigned char)slot, size);
        slot_sizes[slot] = size;
    }
    return object;
}

void run_tiny(void)
{
    uint16_t *sizes = scratch(SIZE_TABLE_LENGTH * sizeof(*sizes));
    fill_log_uniform(sizes, LEAST_SIZE, MOST_SIZE);
    open_heap(REGION);

    uint64_t random = options.seed;
    size_t count = 0;
    for (size_t step = 0;; step++) {
        const size_t slot = step % REPLACEMENTS_PER_SLOT ? random_below(&random, count) : count++;
        if (!replace(slot, sizes[random_below(&random, SIZE_TABLE_LENGTH)]))
            break;
    }

    size_t live = 0;
    for (size_t slot = 0; slot < count; slot++) {
        check(is_intact(slot), "an object was overwritten");
        live += slot_sizes[slot];
    }
    report("live", live);
}
