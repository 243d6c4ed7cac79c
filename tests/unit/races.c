/* What threads and handlers may do between two slices. Each scene is played at every such gap of a
 * cycle, with slices as short as they get, strict and not. */
#include "unit.h"

enum {
    LONG_ARRAY = 40 /* several pieces, with the smallest mark stack */
};

static bool strict;
static struct sim_thread worker;

/* Something must be kept for `check_treasure` to pass. It has a child, so that it has to be scanned
 * and not just marked. */
static struct node *treasure;

static void check_treasure(void)
{
    check_list(treasure, 2);
    CHECK_OK(lull_verify(NULL));
}

static void at_every_gap(void (*set_up)(void), void (*act)(void))
{
    for (int mode = 0; mode < 2; mode++) {
        strict = mode;
        for (size_t slices = 0;; slices++) {
            sim_restart(
                &(struct lull_config){.slice_work = 1, .mark_stack_entries = 16, .strict = strict});
            sim_attach(&worker);
            treasure = make_list(&sim.main.registers[0], 2);
            set_up();
            sim.main.registers[0] = NULL;
            if (!run_into_cycle(slices))
                break;
            act();
            finish_cycle();
            check_treasure();
        }
    }
}

/* Places for a pointer. */

struct spot {
    void **slot;
    bool guarded;
    bool own; /* in a thread's context */
};

enum {
    SPOTS = 10
};

static struct spot spots[SPOTS];
static struct spot *from, *to;

static void put(const struct spot *spot, void *value)
{
    if ((spot->guarded && sim_promises) || (strict && !spot->own))
        LULL_STORE(*spot->slot, value);
    else
        *spot->slot = value;
}

static void make_spots(void)
{
    static void *range[1], *slots[1];
    range[0] = slots[0] = NULL;
    CHECK_OK(lull_add_root_range(range, sizeof range));
    CHECK_OK(lull_add_root_slots(slots, 1));
    void **plain = keep(lull_alloc(LONG_ARRAY * sizeof(void *)));
    void **typed = keep(lull_new_array(&lull_ref_type, LONG_ARRAY));
    struct spot made[SPOTS] = {
        {range, false, false},
        {slots, true, false},
        {plain, false, false},
        {plain + LONG_ARRAY - 1, false, false},
        {typed, true, false},
        {typed + LONG_ARRAY - 1, true, false},
        {keep(lull_alloc(sizeof(void *))), false, false},
        {&worker.registers[0], false, true},
        {&worker.stack[0], false, true},
        {&worker.stack[SIM_STACK_WORDS - 1], false, true},
    };
    memcpy(spots, made, sizeof spots);
    put(from, treasure);
}

static void move_in_a_thread(void)
{
    sim_switch(&worker);
    put(to, treasure);
    put(from, NULL);
}

static void move_in_a_handler_by_the_barrier(void)
{
    AS_HANDLER(LULL_STORE(*to->slot, treasure); LULL_STORE(*from->slot, NULL));
}

static void move_in_a_handler_that_reports(void)
{
    AS_HANDLER(lull_handler_ran(); put(to, treasure); put(from, NULL));
}

static void between_all_spots(void (*move)(void), size_t count)
{
    sim_start(16 * KIB, NULL);
    for (from = spots; from < spots + count; from++) {
        for (to = spots; to < spots + count; to++) {
            if (from != to)
                at_every_gap(make_spots, move);
        }
    }
}

TEST(a_thread_may_move_the_only_pointer_from_anywhere_to_anywhere)
{
    between_all_spots(move_in_a_thread, SPOTS);
}

TEST(a_handler_may_move_the_only_pointer_by_the_barrier)
{
    between_all_spots(move_in_a_handler_by_the_barrier, SPOTS - 3);
}

TEST(a_handler_that_reports_may_move_the_only_pointer)
{
    between_all_spots(move_in_a_handler_that_reports, SPOTS - 3);
}

/* A holder that the marker reaches late, and whose scan takes several slices. */

static void **holder;

static void hide_in_typed_array(void)
{
    holder = worker.stack[SIM_STACK_WORDS - 1] = lull_new_array(&lull_ref_type, LONG_ARRAY);
    LULL_STORE(holder[LONG_ARRAY - 1], treasure);
}

static void hide_in_plain_array(void)
{
    holder = worker.stack[SIM_STACK_WORDS - 1] = lull_alloc(LONG_ARRAY * sizeof(void *));
    holder[LONG_ARRAY - 1] = treasure;
}

static void grow_the_holder(void)
{
    sim_switch(&worker);
    worker.stack[SIM_STACK_WORDS - 1] = lull_realloc(holder, 2 * LONG_ARRAY * sizeof(void *));
}

TEST(realloc_carries_the_only_pointer_over)
{
    at_every_gap(hide_in_typed_array, grow_the_holder);
    at_every_gap(hide_in_plain_array, grow_the_holder);
}

static void move_to_a_new_object(void)
{
    sim_switch(&worker);
    struct node *node = keep(lull_new(&node_type));
    LULL_STORE(node->other, treasure);
    LULL_STORE(holder[LONG_ARRAY - 1], NULL);
}

TEST(a_new_object_may_get_the_only_pointer)
{
    at_every_gap(hide_in_typed_array, move_to_a_new_object);
}

/* The newcomers are of another kind and size, and full of what would be a bad type word. */
static void free_the_holder_and_reuse_its_place(void)
{
    sim_switch(&worker);
    worker.registers[0] = treasure;
    worker.stack[SIM_STACK_WORDS - 1] = NULL;
    lull_free(holder);
    for (size_t i = 0; i < 4; i++)
        memset(keep(lull_heap_alloc_data(NULL, 8 * sizeof(void *), 2 * GRANULE_SIZE)), 0xFF,
               8 * sizeof(void *));
}

TEST(a_queued_or_half_scanned_object_may_be_freed_and_its_place_reused)
{
    at_every_gap(hide_in_typed_array, free_the_holder_and_reuse_its_place);
    at_every_gap(hide_in_plain_array, free_the_holder_and_reuse_its_place);
}

static void hand_to_a_new_thread(void)
{
    static struct sim_thread newcomer;
    sim_switch(&worker);
    sim_make_context(&newcomer);
    newcomer.stack[0] = treasure;
    CHECK_OK(lull_thread_attach(&newcomer.lull));
    LULL_STORE(holder[LONG_ARRAY - 1], NULL);
}

TEST(a_new_thread_may_get_the_only_pointer)
{
    at_every_gap(hide_in_typed_array, hand_to_a_new_thread);
}

static void hand_to_new_roots(void)
{
    static void *slot;
    slot = treasure;
    CHECK_OK(lull_add_root_slots(&slot, 1));
    LULL_STORE(holder[LONG_ARRAY - 1], NULL);
}

TEST(new_root_slots_may_get_the_only_pointer)
{
    at_every_gap(hide_in_typed_array, hand_to_new_roots);
}

static void *early_slot;

static void hide_in_the_worker(void)
{
    early_slot = NULL;
    CHECK_OK(lull_add_root_slots(&early_slot, 1));
    worker.stack[SIM_STACK_WORDS - 1] = treasure;
}

static void kill_the_worker_inside_its_barrier(void)
{
    sim_switch(&worker);
    early_slot = treasure;
    sim_switch(NULL);
    CHECK_OK(lull_thread_detach(&worker.lull));
}

TEST(a_thread_may_die_between_its_store_and_its_shading)
{
    at_every_gap(hide_in_the_worker, kill_the_worker_inside_its_barrier);
}

/* With holes and garbage in turn, new objects lie on both sides of the sweep. */
static void litter(void)
{
    hide_in_the_worker();
    void *holes[12];
    for (size_t i = 0; i < LULL_COUNT(holes); i++) {
        lull_alloc(600);
        holes[i] = lull_alloc(200);
    }
    for (size_t i = 0; i < LULL_COUNT(holes); i++)
        lull_free(holes[i]);
}

static void allocate_all_over(void)
{
    struct node *list = make_list(&sim.main.stack[0], 200);
    finish_cycle();
    check_list(list, 200);
    sim.main.stack[0] = NULL;
    run_into_cycle(SIZE_MAX - 1);
    CHECK(!is_alive(list));
}

TEST(a_new_object_outlives_the_sweep_and_has_no_stale_mark)
{
    at_every_gap(litter, allocate_all_over);
}

static void drop_and_collect(void)
{
    void *newborn = lull_alloc(1);
    worker.stack[SIM_STACK_WORDS - 1] = treasure;
    lull_collect();
    CHECK(!is_alive(holder) && !is_alive(newborn));
}

TEST(collect_does_not_trust_the_marks_of_a_cycle_under_way)
{
    at_every_gap(hide_in_typed_array, drop_and_collect);
}

static void put_a_plain_holder_beside_a_sealed_one(void)
{
    hide_in_the_worker();
    keep(lull_alloc(sizeof(void *))); /* on both sides, so that one shares its row */
    void *place = lull_alloc(sizeof(void *));
    void *neighbour = keep(lull_alloc(sizeof(void *)));
    CHECK_OK(lull_seal());
    do
        holder = early_slot = lull_alloc(sizeof(void *));
    while (holder != place);
    CHECK(lull_is_permanent(neighbour));
}

static void move_to_the_holder_and_force_a_round(void)
{
    sim_switch(&worker);
    struct node *fresh = worker.stack[0];
    worker.stack[0] = NULL;
    put(&(struct spot){holder, false, false}, fresh);
    lull_collect();
    check_list(fresh, 2);
}

static void seal_and_hide_a_fresh_list(void)
{
    put_a_plain_holder_beside_a_sealed_one();
    make_list(&worker.stack[0], 2);
}

TEST(a_plain_object_beside_a_permanent_one_is_scanned_again)
{
    at_every_gap(seal_and_hide_a_fresh_list, move_to_the_holder_and_force_a_round);
}

/* Inside a slice. */

static size_t chances_left;

static void move_once_on_cue(void)
{
    if (!chances_left--) {
        LULL_STORE(early_slot, treasure);
        LULL_STORE(holder[LONG_ARRAY - 1], NULL);
    }
}

TEST(a_handler_may_shade_in_the_middle_of_a_slice)
{
    for (size_t chances = 0;; chances++) {
        sim_restart(&(struct lull_config){.mark_stack_entries = 16, .slice_work = 30});
        sim_attach(&worker);
        treasure = make_list(&sim.main.registers[0], 2);
        hide_in_the_worker();
        hide_in_typed_array();
        sim.main.registers[0] = NULL;
        chances_left = chances;
        sim.interrupt = move_once_on_cue;
        run_into_cycle(SIZE_MAX - 1);
        sim.interrupt = NULL;
        check_treasure();
        if (!early_slot)
            break;
    }
}

TEST(shading_cannot_overflow)
{
    sim_restart(&(struct lull_config){.mark_stack_entries = 16});
    struct node *list = make_list(&sim.main.stack[0], 3000);
    void **array = keep(lull_new_array(&lull_ref_type, 3000));
    for (struct node *node = list; node; node = node->next)
        LULL_STORE(node->other, lull_alloc(1));
    step_until(LULL_MARKING);
    sim_enter_handler();
    for (struct node *node = list; node; node = node->next) {
        LULL_STORE(array[node->value], node->other);
        LULL_STORE(node->other, NULL);
    }
    sim_leave_handler();
    finish_cycle();
    for (size_t i = 0; i < 3000; i++)
        CHECK(is_alive(array[i]));
}

/* Another thread collects each time the allocating one lets go of the lock. The real stack is
 * scanned here, as the new object is nowhere else. */
static void collect_in_the_worker(void)
{
    sim.released = NULL;
    __builtin_unwind_init();
    void *volatile sp = NULL;
    sim.main.sp = (void *)&sp;
    sim_switch(&worker);
    sim.real_stack = false;
    lull_collect();
    CHECK_ERROR(LULL_OK);
    memset(lull_alloc_data(9 * KIB), 0xFF, 9 * KIB);
    sim.real_stack = true;
    sim_switch(&sim.main);
    sim.released = collect_in_the_worker;
}

__attribute__((noinline)) static void allocate_under_fire(void)
{
    for (size_t count = 1; count < 2000; count *= 3) {
        void *volatile typed = lull_new_array(&lull_ref_type, count);
        CHECK(is_alive(typed) && is_filled(typed, count * sizeof(void *), 0));
        void *volatile plain = lull_alloc(count * sizeof(void *));
        CHECK(is_alive(plain) && is_filled(plain, count * sizeof(void *), 0));
    }
}

TEST(a_cycle_may_meet_a_half_built_object)
{
    CHECK_OK(lull_thread_detach(&sim.main.lull));
    sim.main.lull.stack_high = __builtin_frame_address(0);
    sim.main.lull.stack_low = (char *)sim.main.lull.stack_high - MIB;
    CHECK_OK(lull_thread_attach(&sim.main.lull));
    sim_switch(&sim.main);
    sim_attach(&worker);
    sim.real_stack = true;
    sim.released = collect_in_the_worker;
    allocate_under_fire();
    sim.released = NULL;
    CHECK_LT(14, stats_now().counters.cycles);
}
