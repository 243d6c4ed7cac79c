/* Stores and layouts, beside other threads' stores and other CPUs' markers. */
#include "rig.h"
#include <lull/store.h>

enum {
    SLOTS = 32,
    SWAPS_IN_A_TURN = 500
};

static struct cell *contested;

/* The others only ever put back what they find, so the first must always find what it stored. */
static void store_or_swap(unsigned worker, size_t count)
{
    struct cell *mine[] = {new_cell(count), new_cell(count)};
    for (size_t i = 0; i < SWAPS_IN_A_TURN; i++) {
        struct cell *found = LOAD(contested);
        if (worker) {
            LULL_COMPARE_AND_SWAP(contested, found, found);
        } else {
            CHECK(!i || found == mine[(i - 1) % 2]);
            LULL_STORE(contested, mine[i % 2]);
        }
    }
}

TEST(a_swap_undoes_no_store)
{
    crew_run(store_or_swap);
}

static struct cell **rows[WORKERS];

/* Each pointer's only copy moves down one slot, and the whole row to a new object. */
static void rotate_row(unsigned worker, size_t count)
{
    struct cell **row = rows[worker];
    struct cell *first = row[0];
    CHECK(is_cell(first, count % SLOTS));
    CHECK_OK(lull_move(row, row + 1, (SLOTS - 1) * sizeof *row));
    CHECK(!LULL_EXCHANGE(row[SLOTS - 1], first));
    if (count % 8 == 0) {
        CHECK((row = lull_realloc(row, (SLOTS + count % 3) * sizeof *row)));
        LULL_STORE(rows[worker], row);
    }
    new_cell(SLOTS);
}

TEST(copied_and_resized_pointers_keep_their_targets)
{
    for (size_t worker = 0; worker < WORKERS; worker++) {
        LULL_STORE(rows[worker], lull_new_array(&lull_ref_type, SLOTS));
        for (size_t i = 0; i < SLOTS; i++)
            LULL_STORE(rows[worker][i], new_cell(i));
    }
    crew_run(rotate_row);
}

struct assorted {
    struct cell **items;
    size_t length;
    uintptr_t tagged;
    struct cell *traced;
};

static atomic_size_t callbacks;

static bool trace_assorted(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    (void)cursor;
    CHECK(!lull_alloc(1) && lull_take_error() == LULL_IN_CALLBACK);
    atomic_fetch_add_explicit(&callbacks, 1, memory_order_relaxed);
    lull_visit(tracer, LOAD(((const struct assorted *)holder)->traced));
    return true;
}

static const struct lull_field assorted_fields[] = {
    LULL_VECTOR_REFS(struct assorted, items, length),
    LULL_TAGGED(struct assorted, tagged, 1, 1),
    LULL_CUSTOM(struct assorted, traced, trace_assorted),
};
static const struct lull_type assorted_type = {LULL_LAYOUT(struct assorted, assorted_fields)};
static struct assorted *assorted[WORKERS];

static void refill_assorted(unsigned worker, size_t count)
{
    struct assorted *own = assorted[worker];
    for (size_t i = 0; i < own->length; i++)
        CHECK(is_cell(own->items[i], i));
    CHECK(!count || is_cell((struct cell *)(own->tagged - 1), count - 1));
    CHECK(!count || is_cell(own->traced, count - 1));

    size_t length = own->length % SLOTS;
    LULL_SET(own->length, length);
    LULL_STORE(own->items[length], NULL);
    LULL_SET(own->length, length + 1);
    LULL_STORE(own->items[length], new_cell(length));
    LULL_STORE_TAGGED(own->tagged, (uintptr_t)new_cell(count) + 1);
    LULL_STORE(own->traced, new_cell(count));
}

TEST(vectors_tags_and_callbacks_are_traced_while_they_change)
{
    for (size_t worker = 0; worker < WORKERS; worker++) {
        LULL_STORE(assorted[worker], lull_new(&assorted_type));
        LULL_STORE(assorted[worker]->items, lull_alloc_data(SLOTS * sizeof(void *)));
    }
    crew_run(refill_assorted);
    CHECK(callbacks);
}
