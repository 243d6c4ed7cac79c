/* Regions: a collection, or a handler, that comes at the worst moment. */
#include "regions.h"
#include <lull/weak.h>

static struct sim_thread listed;
static bool is_listed;

static bool describe(size_t index, struct lull_thread *thread)
{
    if (index || !is_listed)
        return false;
    *thread = listed.lull;
    return true;
}

TEST(a_listed_thread_that_collects_young_objects_must_be_in_the_list)
{
    start_regions(MIB, NULL);
    sim_make_context(&listed);
    lull_thread_switch(lull_thread_list(describe));
    sim.running = &listed;
    is_listed = true;
    CHECK_OK(lull_collect_young());

    is_listed = false;
    struct node *node = keep(new_node(&mover_type, 7));
    CHECK_REFUSES(lull_collect_young(), LULL_BAD_STACK);
    CHECK(is_alive(node) && node->value == 7);
}

struct watcher {
    LULL_WEAK_PTR(void) weak;
};

static const struct lull_field watcher_fields[] = {LULL_WEAK(struct watcher, weak)};
static const struct lull_type watcher_type = {LULL_LAYOUT(struct watcher, watcher_fields)};

/* Where the frames of the call that is to be preempted end. */
static void *const *frames_end;

__attribute__((noinline, no_sanitize("address", "undefined"))) static void show_real_frames(void)
{
    for (void *const *at = __builtin_frame_address(0); at < frames_end; at++) {
        if ((uintptr_t)*at - (uintptr_t)sim.ram < sim.ram_size)
            keep(*at);
    }
}

/* Collects as another thread would, seeing only what the real registers and stack hold. */
static void preempt_and_collect(void)
{
    __builtin_unwind_init();
    sim.interrupt = NULL;
    sim_leave_handler();
    show_real_frames();
    CHECK_OK(lull_collect_young());
    sim_enter_handler();
}

__attribute__((noinline, no_sanitize("address"))) static void wipe_dead_frames(void)
{
    volatile uintptr_t words[1024];
    for (size_t i = 0; i < LULL_COUNT(words); i++)
        words[i] = 0;
}

void lull_regions_stored(const volatile void *slot, uintptr_t value);

/* With more optimisation than these tests have, lull_weak_field_set ends in a jump to this. */
__attribute__((noinline)) static void end_setting(void)
{
    frames_end = __builtin_frame_address(0);
    sim.interrupt = preempt_and_collect;
    lull_regions_stored(held[1], (uintptr_t)held[0]);
    CHECK(!sim.interrupt);
}

TEST(a_thread_that_is_preempted_in_setting_a_weak_field_holds_its_target_still)
{
    start_regions(MIB, NULL);
    LULL_STORE(held[1], lull_new(&watcher_type));
    make_old(1);
    push_node(0, &mover_type, 7);
    memcpy(held[1], &held[0], sizeof held[0]);
    wipe_dead_frames();
    end_setting();
    CHECK(LULL_WEAK_GET(((struct watcher *)held[1])->weak) == held[0]);
}
