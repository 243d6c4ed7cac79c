/* The bound on a slice, in units of work. */
#include "unit.h"

enum {
    BUDGET = 400,
    MOST_OVERRUN = BUDGET / 2 /* one piece of a scan, or one run of the sweep */
};

static size_t longest_slice(void)
{
    size_t longest = 0;
    promise(BOTH_PROMISES);
    sim_switch(NULL);
    finish_cycle();
    lull_request_cycle();
    for (bool more = true; more;) {
        size_t before = work_done();
        more = idle_for(1);
        size_t work = work_done() - before;
        longest = work > longest ? work : longest;
    }
    CHECK_OK(lull_verify(NULL));
    return longest;
}

/* A pointer array, a plain one, a deep stack, a static range, a list and garbage, all to scale. */
static size_t longest_slice_in(size_t ram)
{
    static struct lull_thread deep;
    sim_start(ram, &(struct lull_config){.slice_work = BUDGET});
    size_t words = ram / 256;
    void **arrays[] = {keep(lull_new_array(&lull_ref_type, words)),
                       keep(lull_alloc(words * sizeof(void *))), sim_ram(words * sizeof(void *)),
                       sim_ram(words * sizeof(void *))};
    deep = (struct lull_thread){.stack_low = arrays[2], .stack_high = arrays[2] + words};
    CHECK_OK(lull_thread_attach(&deep));
    CHECK_OK(lull_add_root_range(arrays[3], words * sizeof(void *)));
    CHECK_OK(lull_inhibit_collection());
    for (size_t i = 0; i < words; i++) {
        arrays[i % 4][i] = lull_alloc(1);
        lull_alloc_data(i % 64);
    }
    make_list(&sim.main.stack[0], words);
    CHECK(lull_alloc_data(ram / 16));
    CHECK_OK(lull_allow_collection());
    return longest_slice();
}

TEST(the_longest_slice_is_the_same_on_64_kib_and_on_64_mib)
{
    CHECK_LE(longest_slice_in(64 * KIB), BUDGET + MOST_OVERRUN);
    CHECK_LE(longest_slice_in(64 * MIB), BUDGET + MOST_OVERRUN);
}

static struct node *make_tree(size_t depth)
{
    struct node *level = NULL;
    struct node *root = keep(lull_new(&node_type));
    struct node **nodes = keep(lull_new_array(&lull_ref_type, (size_t)1 << depth));
    LULL_STORE(nodes[1], root);
    for (size_t i = 2; i < (size_t)1 << depth; i++) {
        LULL_STORE(nodes[i], lull_new(&node_type));
        level = nodes[i / 2];
        if (i % 2)
            LULL_STORE(level->next, nodes[i]);
        else
            LULL_STORE(level->other, nodes[i]);
    }
    drop(nodes);
    return root;
}

static size_t work_to_mark_a_tree(size_t mark_stack_entries)
{
    sim_start(8 * MIB, &(struct lull_config){.mark_stack_entries = mark_stack_entries});
    make_tree(16);
    lull_collect();
    struct lull_stats before = stats_now();
    CHECK_LE(longest_slice(), BUDGET + MOST_OVERRUN);
    CHECK_EQ(stats_now().used, before.used);
    CHECK_LE(((size_t)1 << 16) * sizeof(struct node), before.used);
    return (size_t)(stats_now().counters.mark_work - before.counters.mark_work);
}

TEST(a_full_mark_stack_costs_little)
{
    size_t roomy = work_to_mark_a_tree(4096);
    size_t cramped = work_to_mark_a_tree(16);
    CHECK_LT(roomy, cramped);
    CHECK_LT(cramped, 3 * roomy);
}

TEST(the_sweep_does_not_visit_the_dead)
{
    sim_start(4 * MIB, NULL);
    CHECK_OK(lull_inhibit_collection());
    for (size_t i = 0; i < MIB / (8 * KIB); i++)
        lull_alloc_data(8 * KIB);
    CHECK_OK(lull_allow_collection());
    watch_pages(sim.ram + 3 * MIB, MIB);
    lull_collect();
    CHECK_LE(pages_touched(), 2);
    CHECK_EQ(stats_now().used, 0);
}

TEST(idle_stops_as_soon_as_work_is_pending)
{
    make_list(&sim.main.stack[0], 2000);
    CHECK(run_into_cycle(0));
    size_t before = work_done();
    CHECK(idle_for(0));
    CHECK_EQ(work_done(), before);
    CHECK(idle_for(1));
    CHECK_LT(before, work_done());
    CHECK_LE(work_done() - before, BUDGET + MOST_OVERRUN);
}

TEST(a_slice_also_ends_by_the_clock)
{
    sim_restart(&(struct lull_config){.slice_work = SIZE_MAX, .slice_time = 3});
    make_list(&sim.main.stack[0], 2000);
    CHECK_LE(longest_slice(), BUDGET);
}
