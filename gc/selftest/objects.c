#include "objects.h"
#include "../plan/plan.h"
#include "../sync/sync.h"
#include "check.h"

const char lull_advice_on_no_memory[] = "an allocation failed: give the self-test more free memory";
const char lull_advice_on_loss[] =
    "a live object was freed: check the compiler's flags, and the RAM";
const char lull_advice_on_garbage[] =
    "garbage was kept: see that no root covers a bank or a dead stack";

enum {
    MOST_CELLS = 4096
};

const struct lull_stats *lull_selftest_stats(void)
{
    static struct lull_stats stats; /* large for a small stack */
    lull_get_stats(&stats);
    return &stats;
}

size_t lull_selftest_cells_to_use(void)
{
    return min_of(lull_selftest_stats()->free / 8 / (2 * sizeof(struct cell)), MOST_CELLS);
}

struct cell *lull_selftest_make_list(size_t length)
{
    struct cell *list = NULL;
    while (length--) {
        struct cell *cell = lull_selftest_new_cell();
        if (!cell)
            return NULL;
        cell->value = length;
        LULL_STORE(cell->next, list);
        list = cell;
    }
    return list;
}

bool lull_selftest_list_is_whole(const struct cell *cell, size_t length)
{
    size_t seen = 0;
    for (; cell && lull_base(cell) == cell && cell->value == seen; cell = cell->next)
        seen++;
    return !cell && seen == length;
}

NOINLINE bool lull_selftest_fill(void **slots, size_t offset)
{
    for (size_t i = 0; slots && i < SAMPLE; i++) {
        char *object = lull_alloc_data(GRANULE_BYTES);
        if (!object)
            return false;
        LULL_STORE(slots[i], object + offset); /* the heap may be in strict mode */
    }
    return slots != NULL;
}

NOINLINE size_t lull_selftest_count_objects(const any_word *slots, size_t stride)
{
    size_t count = 0;
    for (size_t i = 0; i < SAMPLE; i++)
        count += lull_base((const void *)slots[i * stride]) != NULL;
    return count;
}

NOINLINE static void move_addresses(word *slots, size_t stride, void *volatile *keepers)
{
    for (size_t i = 0; i < SAMPLE; i++) {
        slots[i * stride] = (word)keepers[i];
        keepers[i] = NULL;
    }
}

const char *lull_selftest_nothing_keeps(word *slots, size_t stride)
{
    void **keepers = lull_alloc(SAMPLE * sizeof(word));
    if (!slots || !lull_selftest_fill(keepers, 0))
        return lull_advice_on_no_memory;
    lull_lock(); /* so that no other thread's object takes a dead one's place */
    move_addresses(slots, stride, keepers);
    lull_scrub_stack();
    lull_plan_collect(true);
    size_t survivors = lull_selftest_count_objects(slots, stride);
    lull_unlock();
    return survivors > SAMPLE / 4 ? lull_advice_on_garbage : NULL;
}
