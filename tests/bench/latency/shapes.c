#include "shapes.h"
#include "probe.h"

#include <hal/board.h>
#include <hal/kernel.h>
#include <memory.h>
#include <report.h>
#include <thread.h>

enum {
    WORDS_PER_CELL_ON_STACK = CELL_BYTES / sizeof(void *),
    FRAME_BYTES = 48, /* at most, for descend */
    TICKS_BETWEEN_WAKES = 37
};

static const struct lull_field cell_fields[] = {
    LULL_REF(struct cell, next),
    LULL_REF(struct cell, other),
};
const struct lull_type cell_type = {LULL_LAYOUT(struct cell, cell_fields)};

static struct lull_thread parked;
static uint32_t sleep_ticks;

struct cell *cell_create(bool plain)
{
    static uint32_t serial;
    call_begin();
    struct cell *cell = plain ? lull_alloc(sizeof(*cell)) : lull_new(&cell_type);
    call_end();
    must_exist(cell, "a cell");
    cell->serial = serial++;
    cell->check = ~cell->serial;
    return cell;
}

bool cell_is_intact(const struct cell *cell)
{
    return cell && cell->check == ~cell->serial;
}

struct cell *cell_label(struct cell *cell, size_t place)
{
    cell->rest[0] = (char)(place | 1);
    return cell;
}

static struct cell *cell_at(size_t place, bool plain)
{
    return cell_label(cell_create(plain), place);
}

bool is_cell_at(const struct cell *cell, size_t place)
{
    return cell_is_intact(cell) && cell->rest[0] == (char)(place | 1);
}

struct cell *list_create(size_t length, bool plain)
{
    struct cell *list = NULL;
    while (length--) {
        struct cell *cell = cell_at(length, plain);
        LULL_STORE(cell->next, list);
        list = cell;
    }
    return list;
}

bool list_is_intact(const struct cell *list, size_t length)
{
    for (size_t place = 0; place < length; place++, list = list->next)
        if (!is_cell_at(list, place))
            return false;
    return !list;
}

struct cell **array_create(size_t length, bool plain)
{
    struct cell **array = must_exist(plain ? lull_alloc(length * sizeof(void *))
                                           : lull_new_array(&lull_ref_type, length),
                                     "an array");
    for (size_t i = 0; i < length; i++)
        LULL_STORE(array[i], cell_at(i, plain));
    return array;
}

bool array_is_intact(struct cell *const *array, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!is_cell_at(array[i], i))
            return false;
    return true;
}

__attribute__((noinline)) static void descend(size_t depth)
{
    struct cell *volatile cell = cell_at(depth, false);
    if (depth)
        descend(depth - 1);
    while (CHECK(is_cell_at(cell, depth)) && !depth)
        thread_sleep(sleep_ticks);
}

static void live_deep(void *arg)
{
    (void)arg;
    descend(board_stack_size / 2 / FRAME_BYTES);
}

void stacks_create(size_t size, bool wakes)
{
    sleep_ticks = wakes ? TICKS_BETWEEN_WAKES : INT32_MAX;
    must_exist(thread_create("deep", PRIORITY_HIGH, live_deep, NULL), "the deep thread");

    const size_t words = size / sizeof(void *);
    struct cell **stack = must_exist(lull_alloc_data(size), "a deep stack");
    for (size_t i = 0; i < words; i++)
        stack[i] = NULL;
    parked.stack_low = stack;
    parked.stack_high = stack + words;
    must_succeed(lull_thread_attach(&parked), "attaching a deep stack");
    for (size_t i = 0; i < words; i += WORDS_PER_CELL_ON_STACK)
        LULL_STORE(stack[i], cell_at(i / WORDS_PER_CELL_ON_STACK, false));
}

bool stacks_are_intact(void)
{
    struct cell *const *stack = parked.stack_low;
    for (size_t i = 0; (const void *)&stack[i] < parked.stack_high; i += WORDS_PER_CELL_ON_STACK)
        if (!is_cell_at(stack[i], i / WORDS_PER_CELL_ON_STACK))
            return false;
    return true;
}

uint32_t random_below(size_t bound)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (uint32_t)((uint64_t)state * bound >> 32);
}

struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    return stats;
}

struct run run_from(struct text arguments)
{
    const struct text mode = text_take(&arguments, ' ');
    struct run run = {.strict = text_equals(mode, "strict")};
    if (!(run.strict || text_equals(mode, "plain")) ||
        !text_to_size(text_take(&arguments, ' '), &run.cycles))
        kernel_panic("the arguments are 'strict' or 'plain', and a number of cycles");

    struct lull_config config;
    must_succeed(lull_get_config(&config), "reading the settings");
    config.strict = run.strict;
    /* Another CPU may have begun a cycle in the old mode. */
    while (MAX_CPUS > 1 && lull_current_phase() != LULL_RESTING)
        thread_sleep(1);
    must_succeed(lull_set_config(&config), "choosing the mode");
    return run;
}
