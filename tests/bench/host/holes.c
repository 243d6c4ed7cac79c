/* Allocation beside many holes that are too small for it, and beside as much live data packed. */
#include "bench.h"

enum {
    HOLES = 200000,
    PEGS = 2 * HOLES,
    PEG_SIZE = 24,
    SIZE = 200,
    ALLOCATIONS = 2000000
};

static void allocate_beside_pegs(bool packed)
{
    open_heap_for(PEGS * (PEG_SIZE + sizeof(void *)));
    uint64_t **pegs = must(heap_alloc_zeroed(PEGS * sizeof(void *)));
    for (size_t i = 0; i < PEGS; i++) {
        pegs[i] = must(heap_alloc_zeroed(PEG_SIZE));
        *pegs[i] = i + 1;
    }
    for (size_t i = 0; i < HOLES; i++)
        pegs[packed ? HOLES + i : 2 * i] = NULL;
    heap_collect();

    const size_t count = scaled(ALLOCATIONS);
    measure_begin();
    for (size_t i = 0; i < count; i++)
        must(heap_alloc_zeroed(SIZE));
    measure_end(count);

    for (size_t i = 0; i < PEGS; i++)
        check(!pegs[i] || *pegs[i] == i + 1, "a live object was overwritten");
}

void run_holes(void)
{
    allocate_beside_pegs(false);
}

void run_no_holes(void)
{
    allocate_beside_pegs(true);
}
