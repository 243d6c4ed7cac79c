/* Root ranges and mutators. */
#include "../../unit/unit.h"

static struct sim_thread other;

static bool survives(const void *object)
{
    lull_collect();
    CHECK_ERROR(LULL_OK);
    return is_alive(object);
}

TEST(a_range_keeps_what_its_whole_aligned_words_point_to)
{
    static void *words[3];
    for (size_t i = 0; i < 3; i++)
        words[i] = lull_alloc(1);
    CHECK_OK(lull_add_root_range((char *)words + 1, sizeof words - 2));
    CHECK(!survives(words[0]) && survives(words[1]) && !survives(words[2]));
}

TEST(the_latest_range_at_an_address_is_removed_first)
{
    static void *words[3];
    CHECK_OK(lull_add_root_range(words + 1, sizeof *words));
    CHECK_OK(lull_add_root_range(words + 1, 2 * sizeof *words));
    words[1] = lull_alloc(1);
    words[2] = lull_alloc(1);
    CHECK_REFUSES(lull_remove_roots(words), LULL_NOT_REGISTERED);
    CHECK_OK(lull_remove_roots(words + 1));
    CHECK(survives(words[1]) && !survives(words[2]));
    CHECK_OK(lull_remove_roots(words + 1));
    CHECK(!survives(words[1]));
    CHECK_EQ(stats_now().used, 0);
    CHECK_REFUSES(lull_remove_roots(words + 1), LULL_NOT_REGISTERED);
}

TEST(a_bad_range_is_refused)
{
    CHECK_REFUSES(lull_add_root_range(NULL, 1), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_add_root_range(&sim, SIZE_MAX), LULL_BAD_RANGE);
    CHECK_OK(lull_add_root_range(NULL, 0));
}

TEST(the_record_of_a_range_is_no_object)
{
    static void *root;
    char *place = lull_alloc(1);
    lull_free(place);
    CHECK_OK(lull_add_root_range(&root, sizeof root));
    lull_free(place);
    CHECK_ERROR(LULL_NOT_ALLOCATED);
    lull_collect();
    CHECK(!lull_base(place) && !lull_base(place + GRANULE_SIZE));
    CHECK_EQ(lull_alloc(1), place + 2 * GRANULE_SIZE);
}

TEST(a_range_counts_in_the_collection_that_makes_room_for_its_record)
{
    static void *root;
    root = lull_alloc(1);
    lull_alloc_data(stats_now().free - 1);
    CHECK_OK(lull_add_root_range(&root, sizeof root));
    CHECK_EQ(stats_now().counters.cycles, 1);
    CHECK_EQ(lull_size(root), GRANULE_SIZE - 1);
}

TEST(a_range_that_finds_no_room_leaves_the_others_as_they_were)
{
    static void *roots[2];
    CHECK_OK(lull_add_root_range(&roots[1], sizeof *roots));
    roots[0] = lull_alloc(1);
    roots[1] = lull_alloc_data(stats_now().free - 1);
    CHECK_REFUSES(lull_add_root_range(&roots[0], sizeof *roots), LULL_NO_MEMORY);
    CHECK(!survives(roots[0]) && survives(roots[1]));
}

static struct {
    void *before;
    void *low_stack[8];
    void *pool[4 * KIB / sizeof(void *)];
    void *between;
    void *high_stack[8];
    void *after;
} statics;

static void start_in_statics(void)
{
    sim_reset();
    CHECK_OK(lull_init(statics.pool, sizeof statics.pool, NULL));
}

/* Only the top word is in use. */
static void attach_on(struct sim_thread *thread, void **stack, size_t words)
{
    sim_make_context(thread);
    thread->lull.stack_low = stack;
    thread->lull.stack_high = stack + words;
    thread->sp = stack + words - 1;
    CHECK_OK(lull_thread_attach(&thread->lull));
}

static void *garbage_cycle(void)
{
    void **object = lull_alloc(sizeof *object);
    return *object = object;
}

TEST(the_pool_and_the_stacks_inside_a_range_are_left_out)
{
    static struct sim_thread threads[3];
    start_in_statics();
    CHECK_OK(lull_add_root_range(&statics, sizeof statics));
    attach_on(&threads[0], statics.high_stack, 8);
    attach_on(&threads[1], lull_alloc_data(8 * sizeof(void *)), 8);
    attach_on(&threads[2], statics.low_stack, 8);
    void **kept[] = {&statics.before, &statics.low_stack[7], &statics.between,
                     &statics.high_stack[7], &statics.after};
    for (size_t i = 0; i < LULL_COUNT(kept); i++)
        *kept[i] = lull_alloc(1);
    statics.low_stack[0] = statics.high_stack[6] = garbage_cycle();
    CHECK(!survives(statics.low_stack[0]));
    for (size_t i = 0; i < LULL_COUNT(kept); i++)
        CHECK(is_alive(*kept[i]));
}

TEST(a_pool_on_a_stack_is_left_out)
{
    start_in_statics();
    attach_on(&other, (void **)&statics, sizeof statics / sizeof(void *));
    other.sp = &statics;
    statics.between = lull_alloc(1);
    CHECK(!survives(garbage_cycle()) && survives(statics.between));
}

TEST(a_range_inside_the_pool_or_inside_a_stack_is_scanned)
{
    void **data = keep(lull_alloc_data(sizeof *data));
    CHECK_OK(lull_add_root_range(data, sizeof *data));
    *data = lull_alloc(1);
    attach_on(&other, statics.low_stack, 8);
    CHECK_OK(lull_add_root_range(statics.low_stack, sizeof(void *)));
    statics.low_stack[0] = lull_alloc(1);
    CHECK(survives(*data) && survives(statics.low_stack[0]));
}

TEST(a_thread_keeps_its_registers_and_its_stack_above_the_saved_pointer)
{
    sim_attach(&other);
    other.sp = &other.stack[5];
    void *stale = other.stack[4] = lull_alloc(1);
    other.stack[5] = lull_alloc(1);
    other.stack[SIM_STACK_WORDS - 1] = lull_alloc(1);
    other.registers[SIM_REGISTERS - 1] = lull_alloc(1);
    CHECK(!survives(stale) && survives(other.stack[5]));
    CHECK(survives(other.stack[SIM_STACK_WORDS - 1]));
    CHECK(survives(other.registers[SIM_REGISTERS - 1]));

    other.lull.saved_sp = NULL;
    other.stack[0] = lull_alloc(1);
    CHECK(survives(other.stack[0]));
    CHECK_OK(lull_thread_detach(&other.lull));
    CHECK(!survives(other.stack[0]));
}

TEST(a_bad_thread_is_refused_by_name)
{
    CHECK_REFUSES(lull_thread_attach(NULL), LULL_BAD_STACK);
    CHECK_REFUSES(lull_thread_attach(&other.lull), LULL_BAD_STACK);
    CHECK_REFUSES(lull_thread_attach(&sim.main.lull), LULL_OVERLAP);
    sim_make_context(&other);
    other.lull.registers = NULL;
    CHECK_REFUSES(lull_thread_attach(&other.lull), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_thread_detach(&other.lull), LULL_NOT_REGISTERED);
}

TEST(each_thread_has_its_own_error)
{
    sim_make_context(&other);
    other.lull.lull_private.error = LULL_CORRUPT;
    CHECK_OK(lull_thread_attach(&other.lull));
    lull_alloc(SIZE_MAX);
    sim_switch(&other);
    CHECK_EQ(lull_thread_current(), &other.lull);
    CHECK_ERROR(LULL_OK);
    sim_switch(&sim.main);
    CHECK_ERROR(LULL_TOO_LARGE);
}

TEST(a_task_block_and_a_stack_in_the_heap_live_just_until_the_thread_is_detached)
{
    static struct sim_thread neighbour;
    start_in_statics();
    struct sim_thread *task = lull_alloc_data(sizeof *task);
    void **stack = lull_alloc_data(8 * sizeof *stack);
    stack[7] = NULL;
    attach_on(task, stack, 8);
    attach_on(&neighbour, statics.low_stack, 8); /* it comes just before the task in the list */
    CHECK_OK(lull_add_root_range(&neighbour, sizeof neighbour));
    CHECK(survives(task) && survives(stack));

    CHECK_OK(lull_thread_detach(&neighbour.lull));
    sim_switch(task);
    CHECK_OK(lull_thread_detach(&task->lull));
    CHECK(!lull_thread_current());
    sim_switch(&sim.main);
    CHECK(!survives(task) && !survives(stack));
}

TEST(a_stack_pointer_out_of_bounds_stops_all_reclaiming)
{
    sim_attach(&other);
    static void **parent;
    CHECK_OK(lull_add_root_range(&parent, sizeof parent));
    parent = lull_alloc(sizeof *parent);
    void *child = lull_alloc(1);
    void *garbage = lull_alloc_data(stats_now().free - 1);
    for (unsigned in_caller = 0; in_caller < 2; in_caller++) {
        struct sim_thread *thread = in_caller ? &sim.main : &other;
        thread->sp = thread->registers;
        lull_collect();
        CHECK_ERROR(LULL_BAD_STACK);
        CHECK_FAILS(lull_alloc(KIB), LULL_BAD_STACK);
        thread->sp = thread->stack;
    }
    CHECK(is_alive(garbage));
    CHECK_EQ(stats_now().counters.cycles, 0);

    *parent = child; /* no mark from the failed tries may keep the parent from being scanned */
    CHECK(survives(child) && !survives(garbage));
}

TEST(the_caller_is_scanned_from_where_it_is_even_after_the_next_thread_was_announced)
{
    static void *stale_sp;
    sim_attach(&other);
    stale_sp = &sim.main.stack[SIM_STACK_WORDS];
    sim.main.lull.saved_sp = &stale_sp;
    sim.main.stack[0] = lull_alloc(1);
    CHECK(survives(sim.main.stack[0]));
    lull_thread_switch(&other.lull);
    CHECK(survives(sim.main.stack[0]));
}

TEST(only_an_attached_thread_on_its_own_stack_gets_an_object)
{
    sim_switch(NULL);
    CHECK_FAILS(lull_alloc(8), LULL_WRONG_CONTEXT);
    sim_make_context(&other);
    sim_switch(&other);
    CHECK_FAILS(lull_alloc(8), LULL_WRONG_CONTEXT);
    CHECK_OK(lull_thread_attach(&other.lull));
    sim_switch(&other);
    CHECK(lull_alloc(8));
    sim.running = &sim.main;
    CHECK_FAILS(lull_alloc(8), LULL_BAD_STACK);
}
