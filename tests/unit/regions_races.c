/* Regions: a collection, or a handler, that comes at the worst moment. */
#define _GNU_SOURCE
#include "regions.h"
#include <lull/store.h>
#include <lull/weak.h>
#include <signal.h>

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

__attribute__((noinline)) static void end_setting(void)
{
    frames_end = __builtin_frame_address(0);
    sim.interrupt = preempt_and_collect;
    lull_weak_field_set(held[1], held[0]);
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

#if defined(__x86_64__) || defined(__i386__)

static void *mover_before;
static uintptr_t dead_address;
static volatile size_t steps;

__attribute__((noinline)) static void trap_each_instruction(bool on)
{
    enum {
        TRAP_FLAG = 0x100
    };
#ifdef __x86_64__
    __builtin_ia32_writeeflags_u64((__builtin_ia32_readeflags_u64() & ~TRAP_FLAG) | on * TRAP_FLAG);
#else
    __builtin_ia32_writeeflags_u32((__builtin_ia32_readeflags_u32() & ~TRAP_FLAG) | on * TRAP_FLAG);
#endif
}

static void copy_a_number(int signal)
{
    (void)signal;
    static uintptr_t copy;
    if (!sim.masked && !sim.in_handler) {
        AS_HANDLER(lull_copy(&copy, &dead_address, sizeof copy));
        steps++;
    }
}

/* During the trace, the number would keep the object. */
static void step_once_traced(void)
{
    if (held[0] != mover_before) {
        sim.interrupt = NULL;
        trap_each_instruction(true);
    }
}

TEST(a_handler_may_copy_a_number_that_looks_like_garbage_while_that_is_reclaimed)
{
    start_regions(MIB, &(struct lull_region_config){.region_size = 4 * KIB});
    step_until(LULL_MARKING);
    mover_before = push_node(0, &mover_type, 7);
    struct node *kept = keep(new_node(&node_type, 8));
    while ((uintptr_t)kept - dead_address - 2 * KIB > KIB)
        dead_address = (uintptr_t)new_node(&node_type, 0);
    CHECK_EQ(lull_current_phase(), LULL_MARKING);

    CHECK(!sigaction(SIGTRAP, &(struct sigaction){.sa_handler = copy_a_number}, NULL));
    sim.interrupt = step_once_traced;
    lull_status status = lull_collect_young();
    trap_each_instruction(false);
    CHECK(status == LULL_OK && steps && !is_alive((void *)dead_address));
    CHECK_OK(lull_verify(NULL));
}

#endif

static void start_regions_as_another_thread(void)
{
    sim.interrupt = NULL;
    sim_leave_handler();
    CHECK_OK(lull_regions_start(NULL));
    CHECK(lull_new(&node_type) && lull_alloc_data(8));
    CHECK_OK(lull_collect_young());
    sim_enter_handler();
}

TEST(regions_that_start_inside_an_inline_allocation_hear_of_its_object)
{
    CHECK(lull_new(&node_type) && lull_alloc_data(8));
    sim_open_fast_path();
    sim.interrupt = start_regions_as_another_thread;
    void **holder = keep(lull_alloc(24));
    CHECK(!sim.interrupt);
    holder[0] = new_node(&node_type, 7);
    CHECK_OK(lull_collect_young());
    CHECK(is_alive(holder[0]));
}
