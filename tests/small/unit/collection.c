/* When the plan collects, what it masks, and that its work stays linear. */
#include "../../unit/unit.h"
#include <stdlib.h>

static const struct lull_config promised = {.promises = LULL_HANDLERS_HIDE_NO_POINTERS};

/* The linker's --wrap shows each marking, once it has scanned the roots, and each object's scan. */
static struct {
    size_t masked;
    size_t unmasked;
    size_t scans;
    void (*handler)(void);
} marking;

void __real_lull_small_drain(void *heap);
void __wrap_lull_small_drain(void *heap);
uintptr_t __real_lull_small_block_end(const void *heap, uintptr_t start);
uintptr_t __wrap_lull_small_block_end(const void *heap, uintptr_t start);

void __wrap_lull_small_drain(void *heap)
{
    CHECK(sim.held[LULL_HOLD_THREADS]);
    ++*(sim.masked ? &marking.masked : &marking.unmasked);
    if (marking.handler && !sim.masked)
        AS_HANDLER(marking.handler());
    __real_lull_small_drain(heap);
}

uintptr_t __wrap_lull_small_block_end(const void *heap, uintptr_t start)
{
    marking.scans++;
    return __real_lull_small_block_end(heap, start);
}

TEST(marking_is_masked_unless_handlers_have_promised)
{
    sim_promises = 0;
    sim_restart(NULL);
    lull_collect();
    CHECK(marking.masked == 1 && !marking.unmasked);
    sim_restart(&promised);
    lull_collect();
    CHECK(marking.masked == 1 && marking.unmasked == 1);
    CHECK(!LULL_BARRIER_ON());
}

static void **holder;

static void move_with_the_barrier(void)
{
    LULL_STORE(sim.main.registers[0], *holder);
    *holder = NULL;
}

static void move_and_tell(void)
{
    lull_handler_ran();
    sim.main.registers[0] = *holder;
    *holder = NULL;
}

static void check_move_is_survived(void (*handler)(void))
{
    sim_restart(&promised);
    holder = keep(lull_alloc(sizeof *holder));
    void *token = *holder = lull_alloc(1);
    void *garbage = lull_alloc(1);
    marking.handler = handler;
    lull_collect();
    CHECK(!*holder && is_alive(token) && !is_alive(garbage));
    CHECK(marking.masked == 1 && marking.unmasked == 1);
    CHECK_EQ(stats_now().counters.cycles, 1);
}

TEST(a_handler_that_uses_the_barrier_makes_marking_start_again_masked)
{
    check_move_is_survived(move_with_the_barrier);
}

TEST(a_handler_that_says_it_ran_makes_marking_start_again_masked)
{
    check_move_is_survived(move_and_tell);
}

static bool answer(void *pending)
{
    return *(bool *)pending;
}

TEST(idle_time_collects_once_half_of_the_free_memory_is_allocated)
{
    bool pending = true;
    lull_alloc_data(stats_now().free / 2 - 2 * GRANULE_SIZE);
    CHECK(!lull_idle(answer, &pending) && !lull_idle(NULL, NULL));
    lull_alloc_data(2 * GRANULE_SIZE);
    CHECK(lull_idle(answer, &pending));
    CHECK_EQ(stats_now().counters.cycles, 0);

    pending = false;
    sim_switch(NULL);
    CHECK(!lull_idle(answer, &pending) && !lull_idle(NULL, NULL));
    CHECK_EQ(stats_now().counters.cycles, 1);
    CHECK_EQ(stats_now().used, 0);
}

TEST(idle_time_collects_sooner_with_start_after)
{
    sim_restart(&(struct lull_config){.start_after = 2 * GRANULE_SIZE});
    for (size_t made = 1; made <= 6; made++) {
        lull_alloc(0);
        lull_idle(NULL, NULL);
        CHECK_EQ(stats_now().counters.cycles, made / 2);
    }
}

TEST(idle_time_does_not_collect_a_full_heap_again_and_again)
{
    keep(lull_alloc_data(stats_now().free - 1));
    for (unsigned i = 0; i < 3; i++)
        lull_idle(NULL, NULL);
    CHECK_EQ(stats_now().counters.cycles, 1);
}

/* Wide nodes that lead back and forth: the worst case for a mark stack that overflows. */
TEST(each_object_is_scanned_once_whatever_the_graph)
{
    enum {
        NODES = 300,
        WIDTH = 50
    };
    static void **nodes[NODES];
    for (size_t i = 0; i < NODES; i++)
        nodes[i] = lull_alloc(WIDTH * sizeof(void *));
    for (size_t i = 0; i < NODES; i++) {
        for (size_t slot = 0; slot < WIDTH; slot++)
            nodes[i][slot] = nodes[(i + 1 + slot * 149) % NODES] + slot;
    }
    keep(nodes[NODES - 1]);
    size_t used = stats_now().used;
    lull_collect();
    CHECK_EQ(marking.scans, NODES);
    CHECK_EQ(stats_now().used, used);
}

TEST(lookup_and_allocation_beside_a_huge_object_read_little_of_the_side_table)
{
    sim_start(16 * MIB, NULL);
    char *huge = lull_alloc_data(8 * MIB);
    lull_alloc(1);
    watch_pages(sim.ram, 16 * MIB);
    CHECK_EQ(lull_base(huge + 8 * MIB - 4 * KIB), huge);
    CHECK(!lull_base(sim.ram + 15 * MIB));
    lull_free(lull_alloc(1));
    CHECK(lull_alloc(1));
    CHECK_LE(pages_touched(), 8);
}

/* If each range walked the threads, this would run out of its CPU time many times over. */
TEST(many_threads_with_a_range_each_are_scanned_in_linear_time)
{
    const size_t count = 300000;
    struct task {
        struct lull_thread thread;
        void *stack[1];
        void *local;
    } *tasks = calloc(count, sizeof *tasks);
    CHECK(tasks);
    sim_start(16 * MIB, NULL);
    for (struct task *task = tasks + count; task-- != tasks;) {
        task->thread.stack_low = task->stack;
        task->thread.stack_high = task->stack + 1;
        CHECK_OK(lull_thread_attach(&task->thread));
        CHECK_OK(lull_add_root_range(&task->local, sizeof task->local));
    }
    tasks[count - 1].local = lull_alloc(1);
    lull_collect();
    CHECK(is_alive(tasks[count - 1].local));
    lull_shutdown();
    free(tasks);
}
