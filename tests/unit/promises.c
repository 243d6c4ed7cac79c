/* What holds with no promise, and what each one buys. */
#include "unit.h"
#include <lull/regions.h>

enum {
    FAR_APART = 400 /* words, so that a scan takes several steps from one end to the other */
};

static void *slots[FAR_APART];
static size_t interrupts;

static struct lull_counters counters(void)
{
    return stats_now().counters;
}

/* Every interrupt takes the only pointer to the other end. */
static void swap_ends(void)
{
    void *first = slots[0];
    slots[0] = slots[FAR_APART - 1];
    slots[FAR_APART - 1] = first;
    interrupts++;
}

static void swap_now_and_then(void)
{
    static uint32_t chance = 1;
    chance = chance * 1664525 + 1013904223;
    if (chance >> 31)
        swap_ends();
}

static void collect_in_idle(void)
{
    lull_request_cycle();
    idle_for(SIZE_MAX);
}

static void collect_by_allocating(void)
{
    for (size_t cycles = counters().cycles; counters().cycles == cycles;)
        CHECK(lull_alloc(KIB));
}

static void collect_in_steps(void)
{
    step_into_cycle(SIZE_MAX);
}

static void collect_young(void)
{
    CHECK_OK(lull_collect_young());
}

/* The barrier's calls are where the simulated interrupts can come, so the slots hold many objects.
 */
static void survives_handler(void (*collect)(void), bool with_regions)
{
    sim_restart(&(struct lull_config){.slice_work = 8});
    promise(0);
    if (with_regions)
        CHECK_OK(lull_regions_start(NULL));
    memset(slots, 0, sizeof slots);
    CHECK_OK(lull_add_root_range(slots, sizeof slots));
    struct node *list = make_list(&slots[0], 2);
    for (size_t i = 1; i < FAR_APART - 1; i += 8)
        slots[i] = lull_alloc(KIB / 2);
    sim.interrupt = swap_now_and_then;
    for (size_t i = 0; i < 20; i++) {
        collect();
        check_list(list, 2);
    }
    CHECK(interrupts && counters().masked_rounds && counters().longest_mask);
}

TEST(a_handler_may_move_a_pointer_with_a_plain_store)
{
    survives_handler(collect_in_idle, false);
    survives_handler(collect_in_steps, false);
    survives_handler(collect_by_allocating, false);
    survives_handler(lull_collect, false);
    survives_handler(collect_young, true);
}

TEST(with_the_handlers_promise_no_round_is_masked)
{
    promise(LULL_HANDLERS_HIDE_NO_POINTERS);
    collect_in_idle();
    collect_in_steps();
    collect_by_allocating();
    lull_collect();
    CHECK(!counters().masked_rounds && !counters().longest_mask);
}

static size_t looks;

static bool pending_at_fifth_look(void)
{
    return sim.masked && ++looks == 5;
}

static bool pending_under_the_mask(void)
{
    return sim.masked;
}

static bool pending_for_ever(void)
{
    return true;
}

static void make_a_long_round(void)
{
    promise(0);
    keep(lull_alloc(60 * KIB));
}

TEST(an_idle_round_gives_way_to_an_interrupt_and_is_tried_again)
{
    make_a_long_round();
    sim.pending = pending_at_fifth_look;
    collect_in_idle();
    CHECK(counters().cycles == 1 && counters().masked_rounds == 2 && !counters().forced_rounds);
}

TEST(allocation_forces_the_round_that_interrupts_keep_from_idle_time)
{
    make_a_long_round();
    sim.pending = pending_under_the_mask;
    collect_in_idle();
    CHECK(!counters().cycles && !idle_for(SIZE_MAX));
    collect_by_allocating();
    CHECK(counters().forced_rounds == 1 && !counters().full_collections);
}

TEST(an_interrupt_that_the_caller_keeps_off_stops_no_round)
{
    make_a_long_round();
    sim.pending = pending_for_ever;
    collect_in_idle();
    CHECK(counters().cycles == 1 && counters().masked_rounds == 1);
}

static bool is_masked(void *calls_since)
{
    *(size_t *)calls_since += *(size_t *)calls_since || sim.masked;
    return sim.masked;
}

TEST(an_idle_round_gives_way_to_pending_work_which_is_asked_no_more)
{
    make_a_long_round();
    size_t calls_since = 0;
    lull_request_cycle();
    sim_switch(NULL);
    CHECK(lull_idle(is_masked, &calls_since) && calls_since == 1 &&
          lull_current_phase() == LULL_MARKING);
}

enum {
    CELLS = 300
};

/* Moves a list's only pointer from the last cell to the first, after that many slices. */
static bool survives_plain_store(size_t slices, unsigned at_first, bool sealed)
{
    sim_restart(&(struct lull_config){.slice_work = 8, .mark_stack_entries = 16});
    promise(at_first);
    struct node *cells = keep(lull_new_array(&node_type, CELLS));
    if (sealed)
        CHECK_OK(lull_seal());
    struct node *list = make_list((void **)&cells[CELLS - 1].next, 2);
    bool more = run_into_cycle(slices);
    promise(LULL_HANDLERS_HIDE_NO_POINTERS);
    cells[0] = cells[CELLS - 1];
    cells[CELLS - 1].next = NULL;
    finish_cycle();
    check_list(list, 2);
    promise(BOTH_PROMISES);
    lull_collect();
    check_list(list, 2);
    return more;
}

TEST(a_typed_field_may_be_assigned_unless_that_is_promised_away)
{
    for (unsigned way = 0; way < 4; way++) {
        unsigned at_first = way % 2 ? BOTH_PROMISES : LULL_HANDLERS_HIDE_NO_POINTERS;
        for (size_t slices = 0; survives_plain_store(slices, at_first, way / 2); slices += 3)
            continue;
    }
}

TEST(a_plain_store_into_the_permanent_set_is_found)
{
    promise(0);
    struct node *root = keep(lull_new(&node_type));
    CHECK_OK(lull_seal());
    root->next = lull_new(&node_type);
    lull_collect();
    CHECK(is_alive(root->next));
}

static size_t longest_step(unsigned promises)
{
    sim_restart(NULL);
    promise(promises);
    make_list(&sim.main.stack[0], 3000);
    step_into_cycle(0);
    size_t longest = 0;
    while (lull_current_phase() != LULL_RESTING) {
        size_t before = work_done();
        lull_step();
        longest = work_done() - before > longest ? work_done() - before : longest;
    }
    return longest;
}

TEST(the_promise_of_fields_takes_typed_objects_out_of_the_last_round)
{
    CHECK_LT(20 * longest_step(LULL_FIELDS_USE_THE_BARRIER), longest_step(0));
}

TEST(an_unknown_promise_is_refused)
{
    CHECK_REFUSES(lull_set_config(&(struct lull_config){.promises = 1 << 20}), LULL_BAD_CONFIG);
    sim_reset();
    CHECK_REFUSES(lull_init(sim_ram(MIB), MIB, &(struct lull_config){.promises = 1 << 20}),
                  LULL_BAD_CONFIG);
}

struct vectors {
    void **pointers;
    struct node *structs;
    size_t length;
};

/* As between the two halves of `items[length++] = item`. */
TEST(a_preempted_thread_may_have_stored_just_past_the_length_of_a_vector)
{
    static const struct lull_field fields[] = {
        LULL_VECTOR_REFS(struct vectors, pointers, length),
        LULL_VECTOR(struct vectors, structs, length, &node_type)};
    static const struct lull_type type = {LULL_LAYOUT(struct vectors, fields)};
    static struct sim_thread other;
    sim_restart(&(struct lull_config){.slice_work = 8});
    promise(0);
    sim_attach(&other);
    struct vectors *vectors = keep(lull_new(&type));
    vectors->pointers = memset(lull_alloc_data(99 * sizeof(void *)), 0, 99 * sizeof(void *));
    vectors->structs =
        memset(lull_alloc_data(99 * sizeof(struct node)), 0, 99 * sizeof(struct node));
    vectors->length = 1;
    vectors->structs[0].next = lull_new(&node_type);
    vectors->structs[1].next = lull_new(&node_type);
    vectors->pointers[1] = lull_alloc(1);
    sim_switch(&other);
    collect_in_steps();
    CHECK(is_alive(vectors->structs[0].next) && is_alive(vectors->structs[1].next) &&
          is_alive(vectors->pointers[1]));
}
