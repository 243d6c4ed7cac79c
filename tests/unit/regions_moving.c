/* Regions: what moves, what stays put, and what follows a move. */
#include "regions.h"
#include <lull/finalize.h>
#include <lull/keep.h>
#include <lull/reserve.h>
#include <lull/store.h>
#include <lull/weak.h>

static const struct lull_region_config stressed = {.stress = true};

static bool report_one(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    (void)cursor;
    lull_visit(tracer, *(void *const *)holder);
    return true;
}

struct opaque {
    void *hidden;
    void **vector;
    size_t length;
};

static const struct lull_field opaque_fields[] = {
    LULL_CUSTOM(struct opaque, hidden, report_one),
    LULL_VECTOR_REFS(struct opaque, vector, length),
};
static const struct lull_type opaque_type = {LULL_LAYOUT(struct opaque, opaque_fields)};

TEST(an_object_stays_put_while_any_untyped_reference_points_into_it)
{
    static void *statics[2];
    static struct lull_provider provider = {.trace = report_one, .arg = &statics[1]};
    start_regions(MIB, &stressed);
    CHECK_OK(lull_add_root_range(&statics[0], sizeof statics[0]));
    CHECK_OK(lull_add_provider(&provider));
    void **plain = keep(lull_alloc(sizeof *plain));
    struct opaque *opaque = keep(lull_new(&opaque_type));
    LULL_STORE(opaque->vector, lull_alloc_data(sizeof(void *)));
    opaque->vector[0] = NULL;
    LULL_SET(opaque->length, 1);

    void **places[] = {&sim.main.stack[0], &sim.main.registers[2], &statics[0], &statics[1], plain,
                       &opaque->hidden,    opaque->vector};
    for (size_t i = 0; i < LULL_COUNT(places); i++) {
        hold_list(0, &mover_type, 2);
        struct node *node = held[0];
        LULL_STORE(*places[i], &node->value);
        for (size_t round = 0; round < 5; round++) {
            struct node *neighbour = node->next;
            CHECK_OK(lull_collect_young());
            CHECK(held[0] == node && node->next != neighbour);
        }
        LULL_STORE(*places[i], NULL);
        CHECK_OK(lull_collect_young());
        CHECK(held[0] != node);
        check_list(held[0], 2);
    }
}

TEST(a_pinned_or_rooted_object_stays_put_and_alive_and_its_region_grows_old)
{
    start_regions(MIB, NULL);
    struct node *pinned = new_node(&mover_type, 1);
    CHECK_OK(lull_pin(pinned));
    struct node *rooted = new_node(&mover_type, 2);
    CHECK_OK(lull_root(rooted));
    for (size_t i = 0; i < 4; i++)
        CHECK_OK(lull_collect_young());
    CHECK(is_alive(pinned) && pinned->value == 1 && is_alive(rooted) && rooted->value == 2);
    CHECK_EQ(region_of(pinned).role, LULL_ROLE_OLD);
}

TEST(more_pins_than_a_region_can_list_keep_all_of_it_in_place)
{
    start_regions(256 * KIB, &(struct lull_region_config){.region_size = 2 * KIB});
    struct node *nodes[20];
    for (size_t i = 0; i < LULL_COUNT(nodes); i++)
        nodes[i] = keep(new_node(&mover_type, i));
    CHECK_OK(lull_collect_young());
    for (size_t i = 0; i < LULL_COUNT(nodes); i++)
        CHECK(is_alive(nodes[i]) && nodes[i]->value == i);
}

struct pair {
    uintptr_t number;
    void *pointer;
};

struct varied {
    uintptr_t tagged;
    LULL_WEAK_PTR(struct node) weak;
    struct pair pairs[70];
    struct pair more[];
};

static const struct lull_field pair_fields[] = {LULL_REF(struct pair, pointer)};
static const struct lull_type pair_type = {LULL_LAYOUT(struct pair, pair_fields)};
static const struct lull_field varied_fields[] = {
    LULL_TAGGED(struct varied, tagged, 3, 1),
    LULL_WEAK(struct varied, weak),
    LULL_NESTED_ARRAY(struct varied, pairs, &pair_type),
    LULL_TRAILING(struct varied, more, &pair_type),
};
static const struct lull_type varied_type = {LULL_LAYOUT(struct varied, varied_fields),
                                             LULL_MOVABLE};

/* A short holder moves too, and a long one is scanned card by card. */
TEST(every_kind_of_field_follows_a_move_and_a_number_does_not)
{
    for (size_t length = 2; length <= 2000; length *= 1000) {
        start_regions(MIB, &stressed);
        LULL_STORE(held[1], lull_new_array(&varied_type, length));
        struct node *node = push_node(0, &mover_type, 7);
        struct varied *holder = held[1];
        LULL_STORE_TAGGED(holder->tagged, (uintptr_t)node + 1);
        LULL_WEAK_SET(holder->weak, node);
        LULL_STORE(holder->pairs[69].pointer, &node->value);
        LULL_STORE(holder->more[length - 1].pointer, node);
        holder->pairs[3].number = (uintptr_t)node;

        for (size_t round = 0; round < 6; round++) {
            void *before = held[0];
            CHECK_OK(lull_collect_young());
            struct node *moved = held[0];
            holder = held[1];
            CHECK(moved != before && moved->value == 7);
            CHECK(holder->tagged == (uintptr_t)moved + 1 && LULL_WEAK_GET(holder->weak) == moved);
            CHECK(holder->pairs[69].pointer == &moved->value);
            CHECK(holder->more[length - 1].pointer == moved);
            CHECK_EQ(holder->pairs[3].number, node);
        }
    }
}

TEST(an_old_weak_field_follows_its_target_through_a_resize_and_a_move)
{
    start_regions(MIB, NULL);
    LULL_STORE(held[1], lull_new_array(&varied_type, 0));
    struct node *node = push_node(0, &mover_type, 7);
    LULL_WEAK_SET(((struct varied *)held[1])->weak, node);
    make_old(1);
    make_old(0);
    CHECK_OK(lull_collect_young()); /* so that the holder's card is clean */
    LULL_STORE(held[0], lull_realloc(held[0], 2 * sizeof *node));
    void *before = held[0];
    CHECK_OK(lull_collect_young());
    CHECK(held[0] != before && LULL_WEAK_GET(((struct varied *)held[1])->weak) == held[0]);
}

TEST(a_weak_field_is_still_cleared_after_its_holder_has_moved)
{
    start_regions(MIB, NULL);
    LULL_STORE(held[1], lull_new_array(&varied_type, 0));
    struct node *node = push_node(0, &mover_type, 7);
    LULL_WEAK_SET(((struct varied *)held[1])->weak, node);
    make_old(1);
    LULL_STORE(held[0], NULL);
    lull_collect();
    CHECK(!LULL_WEAK_GET(((struct varied *)held[1])->weak));
}

static uintptr_t finalized;

static void note_value(void *object)
{
    finalized += ((struct node *)object)->value;
}

TEST(weak_handles_finalizers_and_table_entries_follow_a_move)
{
    start_regions(MIB, &stressed);
    struct lull_table *table = keep(lull_table_create());
    push_node(0, &mover_type, 7);
    struct node *value = new_node(&mover_type, 8);
    struct lull_weak *weak = lull_weak_create(held[0]);
    CHECK_OK(lull_table_put(table, held[0], value));
    CHECK_OK(lull_set_finalizer(held[0], note_value));
    CHECK_OK(lull_set_prefinalizer(held[0], note_value));

    for (size_t round = 0; round < 6; round++) {
        void *key = held[0];
        CHECK_OK(lull_collect_young());
        CHECK(held[0] != key && lull_weak_get(weak) == held[0] && !lull_table_get(table, key));
        struct node *moved = lull_table_get(table, held[0]);
        CHECK(moved && moved != value && moved->value == 8);
        value = moved;
    }
    LULL_STORE(held[0], NULL);
    lull_collect();
    CHECK(!lull_weak_get(weak));
    CHECK_OK(lull_collect_young());
    CHECK_EQ(lull_run_finalizers(NULL, 9), 1);
    CHECK_EQ(finalized, 14);
    lull_collect();
    CHECK(!lull_table_count(table) && !is_alive(value));
    CHECK_OK(lull_verify(NULL));
}

TEST(a_young_object_with_a_finalizer_waits_for_a_cycle)
{
    start_regions(MIB, NULL);
    CHECK_OK(lull_set_finalizer(new_node(&mover_type, 7), note_value));
    churn(&mover_type, MIB);
    lull_collect();
    CHECK(lull_run_finalizers(NULL, 9) == 1 && finalized == 7);
}

TEST(running_out_of_room_in_mid_evacuation_loses_nothing)
{
    start_regions(256 * KIB, &(struct lull_region_config){.pause_work = 1 << 20});
    size_t size = region_stats().region_size;
    void *one_region = keep(lull_alloc_data(2 * size - GRANULE_SIZE));
    CHECK_OK(lull_inhibit_collection());
    for (size_t i = 1000; i--;) {
        push_node(0, &mover_type, i);
        new_node(&mover_type, 0);
    }
    fill_heap(&sim.main.stack[0], 200);
    lull_free(one_region);
    CHECK_OK(lull_allow_collection());

    CHECK_OK(lull_collect_young());
    CHECK(region_stats().counters.short_of_room == 1 && region_stats().counters.copied);
    check_list(held[0], 1000);
    CHECK_OK(lull_verify(NULL));
}

TEST(a_permanent_object_does_not_move_and_keeps_what_it_is_given)
{
    start_regions(MIB, &stressed);
    struct node *sealed = push_node(0, &mover_type, 0);
    CHECK_OK(lull_seal());
    LULL_STORE(held[0], NULL);
    struct node *child = new_node(&mover_type, 7);
    LULL_STORE(sealed->next, child);
    churn(&mover_type, KIB);
    lull_collect();
    CHECK(is_alive(sealed) && is_alive(sealed->next) && sealed->next->value == 7);
    CHECK(sealed->next != child);
}

TEST(realloc_into_the_pool_marks_cards_for_what_it_copies)
{
    start_regions(MIB, NULL);
    void **array = keep(lull_new_array(&lull_ref_type, 2));
    struct node *node = new_node(&mover_type, 7);
    LULL_STORE(array[1], node);
    array = keep(lull_realloc(array, 64 * KIB));
    CHECK_OK(lull_collect_young());
    CHECK(array[1] != node && is_alive(array[1]) && ((struct node *)array[1])->value == 7);
}

TEST(a_thread_that_dies_between_a_store_and_its_barrier_leaves_a_card)
{
    static struct sim_thread other;
    start_regions(MIB, NULL);
    sim_attach(&other);
    void **array = keep(lull_new_array(&lull_ref_type, 5000));
    other.registers[0] = array;
    other.registers[1] = array[4000] = new_node(&mover_type, 7);
    CHECK_OK(lull_thread_detach(&other.lull));
    CHECK_OK(lull_collect_young());
    CHECK(is_alive(array[4000]) && ((struct node *)array[4000])->value == 7);
}

TEST(a_long_list_and_a_wide_array_survive_a_full_trace_stack)
{
    start_regions(256 * KIB,
                  &(struct lull_region_config){.pause_work = 1 << 20, .region_size = 16 * KIB});
    CHECK_OK(lull_inhibit_collection());
    LULL_STORE(held[0], lull_new_array(&lull_ref_type, 500));
    for (size_t i = 0; i < 500; i++) {
        hold_list(1, &mover_type, 2);
        LULL_STORE(((void **)held[0])[i], held[1]);
    }
    CHECK_OK(lull_allow_collection());
    CHECK_OK(lull_collect_young());
    for (size_t i = 0; i < 500; i++)
        check_list(((void **)held[0])[i], 2);
}

/* The young list is all that leads to the old one. False if the cycle was over by then. */
static bool collect_young_after(size_t slices, bool strict)
{
    start_regions(256 * KIB, &(struct lull_region_config){.pause_work = 1 << 20});
    CHECK_OK(lull_set_config(&(struct lull_config){.strict = strict, .slice_work = 32}));
    hold_list(0, &mover_type, 100);
    make_old(0);
    hold_list(1, &mover_type, 50);
    LULL_STORE(held[3], lull_new_array(&mover_type, 50));
    struct node *old = held[0];
    struct node *array = held[3];
    for (struct node *young = held[1]; young; young = young->next, array++) {
        struct node *pair = old;
        old = old->next->next;
        LULL_STORE(young->other, pair);
        LULL_STORE(array->other, pair->next);
        LULL_STORE(pair->next->next, NULL);
        LULL_STORE(pair->next, NULL);
    }
    LULL_STORE(held[0], NULL);

    step_until(LULL_MARKING);
    sim_switch(NULL);
    while (slices-- && lull_current_phase() != LULL_RESTING)
        lull_step();
    bool under_way = lull_current_phase() != LULL_RESTING;
    CHECK_OK(lull_collect_young());
    finish_cycle();
    check_list(held[1], 50);
    array = held[3];
    for (struct node *young = held[1]; young; young = young->next, array++)
        CHECK(is_alive(young->other) && is_alive(array->other));
    CHECK_OK(lull_verify(NULL));
    return under_way;
}

TEST(a_young_collection_after_any_slice_of_a_cycle_loses_nothing)
{
    for (int strict = 0; strict < 2; strict++) {
        size_t slices = 0;
        while (collect_young_after(slices, strict))
            slices++;
        CHECK_LT(50, slices);
    }
}

TEST(a_young_collection_during_marking_keeps_no_garbage_for_the_cycle)
{
    start_regions(MIB, NULL);
    hold_list(1, &node_type, 1000);
    push_node(0, &mover_type, 0);
    make_old(0);
    struct node *old = held[0];
    struct node *young = new_node(&mover_type, 0);
    LULL_STORE(old->next, young);
    LULL_STORE(young->next, old);
    LULL_STORE(held[0], NULL);
    step_until(LULL_MARKING);
    CHECK_OK(lull_collect_young());
    young = old->next;
    CHECK(is_alive(young));
    finish_cycle();
    CHECK(!is_alive(old) && !is_alive(young));
}

/* At each chance, moves the only pointer to a fixed node to the other of two places. */
static void **juggled[2];
static size_t skipped, tosses;
static bool plainly;

static void juggle(void)
{
    if (skipped) {
        skipped--;
    } else if (tosses) {
        tosses--;
        void *first = *juggled[0];
        void *second = *juggled[1];
        if (plainly) {
            *juggled[0] = second;
            *juggled[1] = first;
            lull_handler_ran();
        } else {
            LULL_STORE(*juggled[0], second);
            LULL_STORE(*juggled[1], first);
        }
    }
}

static void collect_while_juggling(size_t skips, size_t times)
{
    skipped = skips;
    tosses = times;
    sim.interrupt = juggle;
    CHECK_OK(lull_collect_young());
    sim.interrupt = NULL;
    check_list(*juggled[0] ? *juggled[0] : *juggled[1], 3);
}

TEST(a_handler_may_move_a_pointer_at_any_point_of_a_collection)
{
    for (size_t skips = 0; !skipped; skips++) {
        for (size_t times = 1; times <= 1000; times *= 1000) {
            start_regions(256 * KIB, NULL);
            void **array = keep(lull_new_array(&lull_ref_type, 2000));
            hold_list(0, &node_type, 3);
            LULL_STORE(array[1999], held[0]);
            LULL_STORE(held[0], NULL);
            juggled[0] = &held[0];
            juggled[1] = &array[1999];
            collect_while_juggling(skips, times);
        }
    }
}

static bool interrupt_and_report(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    (void)holder, (void)cursor, (void)tracer;
    if (!sim.held[LULL_HOLD_HANDLERS])
        AS_HANDLER(juggle());
    return true;
}

/* Providers are asked after the stacks are scanned, and before plain objects are. */
TEST(a_handler_without_the_barrier_has_the_roots_scanned_again)
{
    promise(BOTH_PROMISES);
    static struct lull_provider provider = {.trace = interrupt_and_report};
    start_regions(256 * KIB, NULL);
    CHECK_OK(lull_add_provider(&provider));
    juggled[0] = &sim.main.stack[0];
    juggled[1] = keep(lull_alloc(sizeof(void *)));
    make_list(juggled[1], 3);
    plainly = true;
    tosses = 1;
    CHECK_OK(lull_collect_young());
    check_list(sim.main.stack[0], 3);
    CHECK_EQ(sim.holds[LULL_HOLD_HANDLERS], 1);
}
