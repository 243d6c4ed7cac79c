#include "cases.h"
#include <lull.h>
#include <lull/control.h>
#include <lull/heap.h>
#include <lull/stats.h>

#define NOINLINE __attribute__((noinline))

enum {
    TURNS = 8,
    CELLS = 24,
    DEAD_WORDS = 400 /* more than any call goes down, and less than a kernel's thread has */
};

/* Each object takes over half of the longest hole, so the last one must have gone. These return how
 * many they made: on x86 a bool would leave the rest of the address in its register. */

static size_t large;

static NOINLINE size_t make_plain(void)
{
    return lull_alloc(large) != NULL;
}

static NOINLINE size_t make_data(void)
{
    return lull_alloc_data(large) != NULL;
}

static NOINLINE size_t make_array(void)
{
    return lull_new_array(&lull_ref_type, large / sizeof(void *)) != NULL;
}

static NOINLINE size_t make_aligned(void)
{
    return lull_heap_alloc_data(NULL, large, 64) != NULL;
}

static NOINLINE size_t make_by_realloc(void)
{
    return lull_realloc(NULL, large) != NULL;
}

static NOINLINE void size_up_the_heap(void)
{
    static struct lull_stats stats;
    lull_collect();
    lull_get_stats(&stats);
    large = stats.largest_free / 5 * 3;
}

static NOINLINE bool succeeds_in_turn(size_t (*make)(void))
{
    for (unsigned turn = 0; turn < TURNS; turn++) {
        if (!make())
            return false;
    }
    return true;
}

/* A list is marked, and the dead stack is then searched for what the marker has left of it. */

struct link {
    struct cell *next;
};

struct cell {
    struct link link;
    uintptr_t rest[70]; /* too long for a type's map, so that the layout is walked */
};

static const struct lull_field link_fields[] = {LULL_REF(struct link, next)};
static const struct lull_type link_type = {LULL_LAYOUT(struct link, link_fields)};
static const struct lull_field cell_fields[] = {LULL_NESTED(struct cell, link, &link_type)};
static const struct lull_type cell_type = {LULL_LAYOUT(struct cell, cell_fields)};

static struct link *volatile list;
static uintptr_t hidden[CELLS];
static size_t cell_count;
static size_t cell_size;

static NOINLINE void make_list(const struct lull_type *type)
{
    cell_size = type ? type->size : sizeof(struct link);
    cell_count = type == &cell_type ? 4 : CELLS;
    for (size_t i = 0; i < cell_count; i++) {
        struct link *link = type ? lull_new(type) : lull_alloc(sizeof *link);
        LULL_STORE(link->next, (struct cell *)list);
        list = link;
        hidden[i] = ~(uintptr_t)link;
    }
}

static bool is_in_the_list(uintptr_t complement)
{
    for (size_t i = 0; i < cell_count; i++) {
        if (hidden[i] - complement <= cell_size)
            return true;
    }
    return false;
}

/* The next frame of a program, with nothing written to it yet. It is cleared on the way, so that
 * the program's own leavings are seen only once. */
static NOINLINE bool dead_stack_points_into_the_list(void)
{
    uintptr_t words[DEAD_WORDS];
    bool found = false;
    __asm__ volatile("" : : "r"(words) : "memory");
    for (size_t i = 0; i < DEAD_WORDS; i++) {
        found |= is_in_the_list(~((volatile uintptr_t *)words)[i]); /* NOLINT: left over */
        ((volatile uintptr_t *)words)[i] = 0;
    }
    return found;
}

static size_t rounds(void)
{
    static struct lull_stats stats;
    lull_get_stats(&stats);
    return stats.counters.rounds;
}

static NOINLINE void collect(void)
{
    lull_collect();
}

static NOINLINE void idle(void)
{
    lull_request_cycle();
    lull_idle(NULL, NULL);
}

static NOINLINE void step(void)
{
    lull_request_cycle();
    while (lull_step())
        continue;
}

static NOINLINE void allocate(void)
{
    make_data();
    make_data();
}

static NOINLINE bool leaves_no_word(const struct lull_type *type, void (*mark)(void))
{
    make_list(type);
    size_up_the_heap();
    const size_t before = rounds();
    dead_stack_points_into_the_list();
    mark();
    const bool left = dead_stack_points_into_the_list();
    list = NULL;
    return !left && rounds() > before;
}

static NOINLINE bool list_is_gone(void)
{
    lull_collect();
    for (size_t i = 0; i < cell_count; i++) {
        if (lull_base((void *)~hidden[i]))
            return false;
    }
    return true;
}

void run_garbage_cases(void (*result)(bool ok, const char *name))
{
    size_up_the_heap();
    result(succeeds_in_turn(make_plain), "a large plain object gives way to the next");
    result(succeeds_in_turn(make_data), "so does data");
    result(succeeds_in_turn(make_array), "so does a typed array");
    result(succeeds_in_turn(make_aligned), "so does an aligned object");
    result(succeeds_in_turn(make_by_realloc), "so does one from lull_realloc");
    result(leaves_no_word(NULL, collect), "lull_collect leaves no pointer on the stack");
    result(leaves_no_word(NULL, idle), "nor does lull_idle");
    result(leaves_no_word(NULL, step), "nor does lull_step");
    result(leaves_no_word(NULL, allocate), "nor does an allocation that collects");
    result(leaves_no_word(&link_type, collect), "nor does the marking of typed objects");
    result(leaves_no_word(&cell_type, allocate), "nor does the walk of a layout");
    result(list_is_gone(), "a dropped list goes in the next collection");
}
