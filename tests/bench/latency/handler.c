/* Allocates and frees objects of every kind, of up to 128 bytes, in the timer's handler. */
#include "probe.h"
#include "shapes.h"

#include <lull/port.h>
#include <lull/reserve.h>
#include <memory.h>
#include <report.h>

enum {
    RESERVE = 16 << 10,
    MOST_SIZE = 128,
    KEPT = 16,
    CALLS_PER_TICK = 4
};

static void *kept[KEPT];
static uint32_t own_cost;
static uint32_t longest_allocation;
static uint32_t longest_free;
static uint32_t served;
static uint32_t refused;

static void keep_longest(uint32_t *longest, uint32_t counts)
{
    if (counts - own_cost > *longest)
        *longest = counts - own_cost;
}

static void *timed_allocation(size_t size)
{
    const uint32_t kind = random_below(4);
    const uint32_t began = counter_read();
    void *object = kind == 0   ? lull_alloc(size)
                   : kind == 1 ? lull_alloc_data(size)
                   : kind == 2 ? lull_new(&cell_type)
                               : lull_new_array(&lull_ref_type, (size - 1) / sizeof(void *) + 1);
    keep_longest(&longest_allocation, counter_read() - began);
    return object;
}

static void timed_free(void *object)
{
    const uint32_t began = counter_read();
    lull_free(object);
    keep_longest(&longest_free, counter_read() - began);
}

static void replace_objects(void)
{
    for (unsigned i = 0; i < CALLS_PER_TICK; i++) {
        void **slot = &kept[random_below(KEPT)];
        void *old = *slot;
        LULL_STORE(*slot, timed_allocation(1 + random_below(MOST_SIZE)));
        if (*slot)
            served++;
        else
            refused++;
        timed_free(old);
    }
}

void handler_start(void)
{
    must_succeed(lull_reserve_for_handlers(RESERVE), "the handlers' reserve");
    const uintptr_t saved = lull_port_mask();
    const uint32_t began = counter_read();
    own_cost = counter_read() - began;
    on_tick = replace_objects;
    lull_port_unmask(saved);
}

void handler_report(void)
{
    on_tick = NULL;
    CHECK(served > refused);
    figure("handler:allocation", as_instructions(longest_allocation));
    figure("handler:free", as_instructions(longest_free));
    figure("handler-calls", served + refused);
    figure("handler-refusals", refused);
}
