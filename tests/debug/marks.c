#include "mistakes.h"
#include <lull/encoded.h>

static const char panic[] = "a pointer was stored without LULL_STORE";

/* Returns an object that the marking under way has no way to find. */
static struct node *begin_marking_without(void)
{
    struct node *hidden = lull_new(&node_type);
    LULL_STORE(hidden->next, lull_new(&node_type));
    step_until(LULL_MARKING);
    return hidden;
}

TEST(a_missing_barrier_names_object_type_and_field)
{
    struct node *hidden = begin_marking_without();
    struct node *holder = keep(lull_new(&node_type));
    holder->other = hidden;
    CHECK_PANICS(finish_cycle(),
                 TEXT("missing barrier: struct node %p .other points to struct node %p\n%s",
                      (void *)holder, (void *)hidden, panic));
}

TEST(with_the_barrier_the_same_store_passes)
{
    struct node *hidden = begin_marking_without();
    struct node *holder = keep(lull_new(&node_type));
    LULL_STORE(holder->other, hidden);
    void *garbage = lull_alloc(1);
    lull_collect();
    CHECK(is_alive(hidden->next) && !is_alive(garbage));
    CHECK_EQ(lull_debug_warnings(), 0);
    CHECK_OK(lull_verify(NULL));
}

TEST(a_missing_barrier_is_found_behind_a_graph_wider_than_the_mark_stack)
{
    sim_start(UNIT_RAM, &(struct lull_config){.mark_stack_entries = 16});
    struct node *hidden = begin_marking_without();
    struct node **wide = keep(lull_new_array(&lull_ref_type, 100));
    for (size_t i = 0; i < 100; i++) {
        struct node *array = lull_new_array(&node_type, 3);
        LULL_STORE(wide[i], array);
    }
    wide[77][2].next = hidden;
    CHECK_PANICS(finish_cycle(), TEXT("struct node %p [2].next points", (void *)wide[77]));
}

TEST(a_root_slot_needs_the_barrier_too)
{
    static void *slots[2];
    sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 100});
    make_list(&sim.main.stack[0], 500);
    CHECK_OK(lull_add_root_slots(slots, 2));
    struct node *hidden = begin_marking_without();
    for (int i = 0; i < 10; i++)
        lull_step();
    slots[1] = hidden;
    CHECK_PANICS(finish_cycle(), TEXT("at %p points to struct node", (void *)&slots[1]));
}

TEST(a_sealed_object_needs_the_barrier_in_every_phase)
{
    struct node *sealed = keep(lull_new(&node_type));
    CHECK_OK(lull_seal());
    drop(sealed);
    LULL_STORE(sealed->next, lull_new(&node_type));
    lull_collect();
    CHECK(is_alive(sealed->next) && lull_is_permanent(sealed));

    sim_start(UNIT_RAM, NULL);
    sealed = keep(lull_new(&node_type));
    CHECK_OK(lull_seal());
    drop(sealed);
    sealed->next = lull_new(&node_type);
    CHECK_PANICS(lull_collect(), TEXT("missing barrier: struct node %p .next", (void *)sealed));
}

TEST(in_strict_mode_a_plain_store_is_named_and_its_target_spared)
{
    sim_start(UNIT_RAM, &(struct lull_config){.strict = true});
    struct node *hidden = begin_marking_without();
    void **plain = keep(lull_alloc(3 * sizeof(void *)));
    plain[2] = hidden;
    finish_cycle();
    CHECK(sim_logged(TEXT("(plain) %p +%zu points to struct node", (void *)plain, GRANULE)));
    CHECK_EQ(lull_debug_warnings(), 1);
    CHECK(is_alive(hidden) && is_alive(hidden->next));
    CHECK_OK(lull_verify(NULL));
}

static void *range[2];
static void *in_transit;

static bool store_once_the_range_is_scanned(void *slices)
{
    if (++*(int *)slices == 20)
        AS_HANDLER(range[0] = in_transit);
    return false;
}

TEST(a_handler_that_moves_a_pointer_unannounced_is_suspected)
{
    sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 100});
    CHECK_OK(lull_add_root_range(range, sizeof range));
    make_list(&sim.main.stack[0], 500);
    in_transit = lull_alloc(1);
    sim_switch(NULL);
    lull_request_cycle();
    lull_idle(store_once_the_range_is_scanned, &(int){0});
    CHECK(sim_logged("lull_handler_ran") && sim_logged(TEXT("at %p points", (void *)range)));
    CHECK(is_alive(in_transit));
}

TEST(a_static_that_is_no_root_is_named_as_its_target_dies)
{
    static void *volatile forgotten;
    forgotten = keep(lull_new(&node_type));
    lull_collect();
    CHECK_EQ(lull_debug_warnings(), 0);
    drop(forgotten);
    lull_collect();
    CHECK(sim_logged(TEXT("no root: the static at %p points to struct node", (void *)&forgotten)));
}

/* Each node of the first half adopts one from the far end. */
static void fold(struct node *list)
{
    for (struct node *node = list; node->next && node->next->next; node = node->next) {
        struct node *before = node;
        while (before->next->next)
            before = before->next;
        node->other = before->next;
        LULL_STORE(before->next, NULL);
        CHECK(lull_alloc(1));
    }
}

TEST(stress_shows_up_a_missing_barrier_in_an_ordinary_loop)
{
    fold(make_list(&sim.main.stack[0], 500));
    lull_collect();
    struct node *list = make_list(&sim.main.stack[0], 500);
    CHECK_OK(lull_set_stress(LULL_STRESS_SLICE, 1));
    CHECK_PANICS(fold(list), " .other points to struct node");
}

TEST(an_encoded_field_needs_the_barrier_too)
{
    static const struct lull_encoding halved = {.mask = UINTPTR_MAX, .shift = 1};
    static const struct lull_field entry[] = {LULL_ENCODED(struct node, value, &halved)};
    static const struct lull_type type = {LULL_LAYOUT(struct node, entry)};
    struct node *hidden = begin_marking_without();
    struct node *holder = keep(lull_new(&type));
    holder->value = (uintptr_t)hidden >> 1;
    CHECK_PANICS(finish_cycle(), TEXT("missing barrier: struct node %p .value", (void *)holder));
}
