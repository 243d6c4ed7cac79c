/* Frees the block in a random slot by hand, and allocates another in its place. */
#include "bench.h"

enum {
    SLOTS = 64,
    LEAST_SIZE = 16,
    MOST_SIZE = 128,
    PAGE = 4096,
    HEAP = 1 << 20,
    WARM_UP = 10000,
    REPLACEMENTS = 10000000
};

__attribute__((always_inline)) static inline void replace(uint64_t **slot, uint64_t *random,
                                                          uint64_t serial, bool pages)
{
    if (pages) {
        heap_free_page(*slot);
        *slot = must(heap_alloc_page());
    } else {
        heap_free_now(*slot);
        *slot =
            must(heap_alloc_data(LEAST_SIZE + random_below(random, MOST_SIZE - LEAST_SIZE + 1)));
    }
    **slot = serial;
}

/* Goes through the run's random numbers again, to learn what each slot must hold. */
static void check_slots(uint64_t *const *slots, uint64_t end, bool pages)
{
    uint64_t last[SLOTS] = {0};
    uint64_t random = options.seed;
    for (uint64_t serial = 1; serial < end; serial++) {
        last[random_below(&random, SLOTS)] = serial;
        if (!pages)
            random_below(&random, 1);
    }
    for (size_t i = 0; i < SLOTS; i++) {
        check(*slots[i] == last[i], "a block was overwritten");
        check(!pages || (uintptr_t)slots[i] % PAGE == 0, "a page is not aligned");
    }
}

__attribute__((always_inline)) static inline void pairs(bool pages)
{
    static uint64_t *slots[SLOTS];
    open_heap(HEAP);
    for (size_t i = 0; i < SLOTS; i++)
        slots[i] = must(pages ? heap_alloc_page() : heap_alloc_data(LEAST_SIZE));

    const uint64_t end = WARM_UP + scaled(REPLACEMENTS);
    uint64_t random = options.seed;
    uint64_t serial = 1;
    for (; serial < WARM_UP; serial++)
        replace(&slots[random_below(&random, SLOTS)], &random, serial, pages);
    measure_begin();
    for (; serial < end; serial++)
        replace(&slots[random_below(&random, SLOTS)], &random, serial, pages);
    measure_end(scaled(REPLACEMENTS));
    check_slots(slots, end, pages);
}

void run_pairs(void)
{
    pairs(false);
}

void run_page_pairs(void)
{
    pairs(true);
}
