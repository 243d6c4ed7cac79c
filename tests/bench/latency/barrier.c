/* What the barrier adds to a function that stores one pointer, outside marking. */
#include "probe.h"
#include "shapes.h"

#include <command.h>
#include <lull/port.h>
#include <report.h>

typedef void store(struct cell *cell, struct cell *next);

static void store_plainly(struct cell *cell, struct cell *next)
{
    cell->next = next;
}

static void store_with_barrier(struct cell *cell, struct cell *next)
{
    LULL_STORE(cell->next, next);
}

__attribute__((noinline)) static uint32_t count(store *volatile function)
{
    struct cell *cell = cell_create(false);
    const uintptr_t saved = lull_port_mask();
    const uint32_t began = counter_read();
    function(cell, cell);
    const uint32_t counts = counter_read() - began;
    CHECK(cell->next == cell && !is_marking());
    lull_port_unmask(saved);
    return counts;
}

static void barrier(struct text arguments)
{
    (void)arguments;
    clock_start();
    figure("barrier", as_instructions(count(store_with_barrier) - count(store_plainly)));
}
COMMAND("barrier", "the cost of the barrier outside marking", barrier);

/* A permanent set keeps the barrier on, so the kernels that count do without one. */
lull_status __wrap_lull_seal(void);
lull_status __wrap_lull_seal(void)
{
    return LULL_OK;
}
