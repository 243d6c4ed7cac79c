/* Replaces the object in a random slot by one of a random size. */
#include "bench.h"

enum {
    WARM_UP = 4, /* replacements for each slot, so that the heap is mapped, and broken up */
    REPLACEMENTS = 2000000
};

struct expected {
    uint32_t serial;
    uint32_t size;
};

static uint16_t sizes[SIZE_TABLE_LENGTH];

/* Goes through the whole run without a heap, to learn its peak and its outcome. */
static size_t rehearse(struct expected *outcome, uint32_t end)
{
    const size_t count = options.slots;
    uint64_t random = options.seed;
    size_t live = count * sizeof(void *);
    size_t peak = 0;
    for (uint32_t serial = 0; serial < end; serial++) {
        struct expected *slot = &outcome[serial < count ? serial : random_below(&random, count)];
        const uint32_t size = sizes[random_below(&random, SIZE_TABLE_LENGTH)];
        live = live + size - slot->size;
        peak = live > peak ? live : peak;
        *slot = (struct expected){serial, size};
    }
    return peak;
}

static inline void replace(uint64_t **slot, uint64_t *random, uint32_t serial, bool data)
{
    const size_t size = sizes[random_below(random, SIZE_TABLE_LENGTH)];
    heap_free(*slot);
    *slot = must(data ? heap_alloc_data(size) : heap_alloc_zeroed(size));
    **slot = serial;
}

static void check_outcome(uint64_t *const *slots, const struct expected *outcome, bool data)
{
    for (size_t i = 0; i < options.slots; i++) {
        check(*slots[i] == outcome[i].serial, "an object was overwritten");
        for (size_t at = 1; !data && at < outcome[i].size / sizeof(uint64_t); at++)
            check(!slots[i][at], "an object is not zero");
    }
}

__attribute__((always_inline)) static inline void churn(bool data)
{
    const size_t count = options.slots;
    const size_t warm = count + WARM_UP * count;
    const uint32_t end = (uint32_t)(warm + scaled(REPLACEMENTS));
    struct expected *outcome = scratch(count * sizeof(*outcome));
    fill_log_uniform(sizes, 16, 2048);
    open_heap_for(rehearse(outcome, end));

    uint64_t **slots = must(heap_alloc_zeroed(count * sizeof(void *)));
    uint64_t random = options.seed;
    uint32_t serial = 0;
    for (; serial < count; serial++)
        replace(&slots[serial], &random, serial, data);
    for (; serial < warm; serial++)
        replace(&slots[random_below(&random, count)], &random, serial, data);

    measure_begin();
    for (; serial < end; serial++)
        replace(&slots[random_below(&random, count)], &random, serial, data);
    measure_end(scaled(REPLACEMENTS));
    check_outcome(slots, outcome, data);
}

void run_churn(void)
{
    churn(false);
}

void run_churn_data(void)
{
    churn(true);
}
