/* Static ranges and guarded slots. */
#include "../../gc/plan/incremental/pacer.h"
#include "../../gc/trace/layout.h"
#include "unit.h"

TEST(a_list_lives_as_long_as_its_root)
{
    struct node *list = make_list(&sim.main.stack[0], 100);
    lull_collect();
    check_list(list, 100);
    sim.main.stack[0] = NULL;
    lull_collect();
    CHECK(!is_alive(list));
}

/* As a late library's data does, in a process. */
TEST(a_root_may_go_through_a_tracer_in_a_heap_with_no_types)
{
    void *object = lull_alloc(1);
    void *garbage = lull_alloc(1);
    lull_request_cycle();
    lull_step();
    CHECK(lull_current_phase() == LULL_MARKING && !lull_types.last);
    struct lull_tracer tracer;
    lull_lock();
    tracer_init(&tracer, &lull_marker, 1);
    lull_tracer_take(&tracer, NULL, (word)object);
    lull_unlock();
    while (lull_current_phase() != LULL_RESTING)
        lull_step();
    CHECK(is_alive(object) && !is_alive(garbage));
}

TEST(a_range_at_an_odd_address_has_each_whole_word_scanned)
{
    static void *words[300];
    CHECK_OK(lull_add_root_range((char *)words + 1, sizeof words - 2));
    for (size_t i = 0; i < LULL_COUNT(words); i++)
        words[i] = lull_alloc(1);
    lull_collect();
    for (size_t i = 0; i < LULL_COUNT(words); i++)
        CHECK_EQ(is_alive(words[i]), i > 0 && i < LULL_COUNT(words) - 1);
}

TEST(root_slots_keep_objects_until_they_are_removed)
{
    static void *slots[3];
    CHECK_OK(lull_add_root_slots(slots, 2));
    for (size_t i = 0; i < 3; i++)
        LULL_STORE(slots[i], lull_alloc(1));
    lull_collect();
    CHECK(is_alive(slots[0]) && is_alive(slots[1]) && !is_alive(slots[2]));
    CHECK_OK(lull_remove_roots(slots));
    lull_collect();
    CHECK_EQ(stats_now().used, 0);
}

TEST(bad_roots_are_refused_by_name)
{
    static void *slots[2];
    CHECK_REFUSES(lull_add_root_range(NULL, 8), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_add_root_range(slots, SIZE_MAX), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_add_root_slots((char *)slots + 2, 1), LULL_MISALIGNED);
    CHECK_REFUSES(lull_add_root_slots(slots, SIZE_MAX / 2), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_remove_roots(slots), LULL_NOT_REGISTERED);
    CHECK_OK(lull_add_root_range(NULL, 0));
    lull_collect();
    CHECK_ERROR(LULL_OK);
}

TEST(a_root_that_finds_no_room_says_why)
{
    static void *slot;
    fill_heap(&sim.main.stack[0], sizeof(void *));
    for (void **link = sim.main.stack[0]; link && *link; link = *link)
        *link = *(void **)*link;
    CHECK_REFUSES(lull_add_root_range(&slot, sizeof slot), LULL_FRAGMENTED);
    CHECK_REFUSES(lull_remove_roots(&slot), LULL_NOT_REGISTERED);
}

TEST(a_root_already_counts_while_room_is_made_for_it)
{
    static void *slot;
    slot = keep(lull_alloc(1));
    fill_heap(&sim.main.stack[0], sizeof(void *));
    sim.main.stack[0] = NULL;
    drop(slot);
    CHECK_OK(lull_add_root_slots(&slot, 1));
    finish_cycle();
    CHECK(is_alive(slot));
}

TEST(a_removed_range_is_never_read_again)
{
    void *range = sim_ram(16 * KIB);
    for (size_t slices = 0;; slices++) {
        CHECK_OK(lull_add_root_range(range, 16 * KIB));
        if (!run_into_cycle(slices))
            break;
        CHECK_OK(lull_remove_roots(range));
        watch_pages(range, 16 * KIB);
        finish_cycle();
        CHECK_EQ(pages_touched(), 0);
    }
}

TEST(a_static_range_leaves_out_the_pool_and_the_stacks_in_it)
{
    static struct {
        void *before;
        void *pool[8 * KIB];
        void *between;
        struct sim_thread threads[2];
        void *after;
    } statics;
    sim_reset();
    CHECK_OK(lull_init(statics.pool, sizeof statics.pool, NULL));
    CHECK_OK(lull_add_root_range(&statics, sizeof statics));
    void **kept[] = {&statics.before, &statics.between, &statics.after};
    for (size_t i = 0; i < LULL_COUNT(kept); i++)
        *kept[i] = lull_alloc(1);
    void **garbage = lull_alloc(8);
    *garbage = garbage;
    for (size_t i = 0; i < 2; i++) {
        sim_attach(&statics.threads[i]);
        statics.threads[i].stack[0] = garbage;
        statics.threads[i].sp = &statics.threads[i].stack[1];
    }
    lull_collect();
    CHECK(is_alive(statics.before) && is_alive(statics.between) && is_alive(statics.after));
    CHECK(!is_alive(garbage));
}

TEST(raw_pages_may_be_made_a_root)
{
    void **page = memset(lull_alloc_pages(1, 0, NULL), 0, lull_page_size());
    CHECK_OK(lull_add_root_range(page, lull_page_size()));
    page[7] = lull_alloc(1);
    lull_collect();
    CHECK(is_alive(page[7]));
}

static jmp_buf killed;

static void kill_thread(void)
{
    sim.released = NULL;
    longjmp(killed, 1);
}

/* Far enough down that the test's later calls leave the dead frames as a killed thread's would be.
 */
__attribute__((noinline)) static void add_root_deep_down(void **slot)
{
    volatile char distance[8 * KIB];
    distance[0] = 0;
    lull_add_root_range(slot, sizeof *slot);
    (void)distance[0];
}

TEST(a_thread_killed_while_it_adds_a_root_leaves_no_record_on_its_stack)
{
    static void *slot;
    static struct lull_thread victim;
    victim.stack_high = __builtin_frame_address(0);
    victim.stack_low = (const char *)victim.stack_high - 16 * KIB;
    CHECK_OK(lull_thread_attach(&victim));
    lull_thread_switch(&victim);
    if (!setjmp(killed)) {
        sim.released = kill_thread;
        add_root_deep_down(&slot);
    }
    sim_switch(&sim.main);
    CHECK_OK(lull_thread_detach(&victim));
    CHECK(!lull_roots.ranges);
}
