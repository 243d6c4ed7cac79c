/* Weak fields, weak handles and weak-keyed tables. */
#include "unit.h"
#include <lull/finalize.h>
#include <lull/weak.h>

struct watcher {
    LULL_WEAK_PTR(struct node) target;
};
static const struct lull_field watcher_fields[] = {LULL_WEAK(struct watcher, target)};
static const struct lull_type watcher_type = {LULL_LAYOUT(struct watcher, watcher_fields)};

enum {
    MANY = 2000
};

static struct node *nodes[MANY];

static struct node *new_node(void)
{
    struct node *node = lull_new(&node_type);
    CHECK(node);
    return node;
}

TEST(weak_fields_are_cleared_in_short_slices_and_only_for_the_dead)
{
    static struct node outside;
    sim_start(MIB, NULL);
    struct watcher *watchers = keep(lull_new_array(&watcher_type, MANY));
    struct node **strong = keep(lull_new_array(&lull_ref_type, MANY));
    for (size_t i = 1; i < MANY; i++) {
        LULL_STORE(strong[i], nodes[i] = new_node());
        LULL_WEAK_SET(watchers[i].target, nodes[i]);
    }
    LULL_WEAK_SET(watchers[0].target, &outside);
    CHECK_FAILS(lull_realloc(watchers, 2 * MANY * sizeof *watchers), LULL_BAD_LAYOUT);

    for (size_t step = 2; step; step--) {
        for (size_t i = 0; i < MANY; i += step)
            LULL_STORE(strong[i], NULL);
        CHECK_LE(longest_marking_slice(), 2 * slice_work());
        for (size_t i = 1; i < MANY; i++)
            CHECK_EQ(LULL_WEAK_GET(watchers[i].target), strong[i]);
    }
    CHECK_EQ(LULL_WEAK_GET(watchers[0].target), &outside);
}

TEST(a_sealed_holder_is_still_cleared)
{
    struct watcher *watcher = keep(lull_new(&watcher_type));
    CHECK_OK(lull_seal());
    LULL_WEAK_SET(watcher->target, new_node());
    lull_collect();
    CHECK(!LULL_WEAK_GET(watcher->target));
}

/* A handler spoils no round, so only the read itself can save what it puts on a scanned stack. */
TEST(a_weak_read_between_any_two_slices_gives_null_or_a_survivor)
{
    size_t saved = 0, lost = 0;
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 16});
        struct watcher *watcher = keep(lull_new(&watcher_type));
        struct node *target = keep(new_node());
        struct lull_weak *handle = lull_weak_create(target);
        LULL_WEAK_SET(watcher->target, target);
        drop(target);

        sim_switch(NULL);
        more = step_into_cycle(steps / 2);
        AS_HANDLER(sim.main.stack[0] =
                       steps % 2 ? lull_weak_get(handle) : LULL_WEAK_GET(watcher->target));
        step_until(LULL_RESTING);
        struct node *read = sim.main.stack[0];
        CHECK_EQ(is_alive(target), read == target);
        CHECK_EQ(lull_weak_get(handle), read);
        CHECK_EQ(LULL_WEAK_GET(watcher->target), read);
        ++*(read ? &saved : &lost);
    }
    CHECK(saved && lost);
}

TEST(a_holder_may_be_freed_or_made_between_any_two_slices)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 16});
        struct watcher *old = keep(lull_new_array(&watcher_type, 40));
        struct node *target = keep(new_node());
        more = step_into_cycle(steps);
        drop(old);
        lull_free(old);
        struct watcher *young = keep(lull_new(&watcher_type));
        LULL_WEAK_SET(young->target, target);
        drop(target);
        lull_collect();
        CHECK(!LULL_WEAK_GET(young->target));
    }
}

TEST(handles_to_one_object_are_counted_and_break_when_it_is_freed)
{
    struct node *target = keep(new_node());
    lull_weak_release(lull_weak_create(target));
    lull_collect();
    size_t used = stats_now().used;
    struct lull_weak *first = lull_weak_create(target);
    struct lull_weak *second = lull_weak_create(target);
    CHECK_FAILS(lull_weak_create(&target->other), LULL_INTERIOR_POINTER);
    lull_weak_release(first);
    lull_collect();
    CHECK_EQ(lull_weak_get(second), target);

    drop(target);
    lull_free(target);
    keep(new_node());
    CHECK(!lull_weak_get(second) && !lull_weak_get(NULL));
    lull_weak_release(second);
    lull_collect();
    CHECK_EQ(stats_now().used, used);
}

TEST(a_table_maps_keys_to_values)
{
    struct lull_table *table = keep(lull_table_create());
    struct lull_table *other = keep(lull_table_create());
    struct node *key = keep(new_node());
    struct node *value = new_node();
    CHECK_OK(lull_table_put(table, key, key));
    CHECK_OK(lull_table_put(table, key, value));
    CHECK_OK(lull_table_put(other, key, table));
    CHECK_REFUSES(lull_table_put(table, key, NULL), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_table_put(table, &key->other, value), LULL_INTERIOR_POINTER);
    CHECK_REFUSES(lull_table_put((struct lull_table *)key, key, value), LULL_NOT_REGISTERED);
    lull_collect();
    CHECK(is_alive(value) && lull_table_count(table) == 1 && !lull_table_get(table, value));
    CHECK_EQ(lull_table_remove(table, key), value);
    CHECK(!lull_table_get(table, key) && !lull_table_count(table));
    CHECK_EQ(lull_table_get(other, key), table);
    lull_free(key);
    CHECK_EQ(lull_table_count(other), 0);
}

TEST(a_value_that_points_at_its_own_key_does_not_keep_it)
{
    struct lull_table *table = keep(lull_table_create());
    struct node *key = new_node(), *value = new_node();
    LULL_STORE(value->next, key);
    CHECK_OK(lull_table_put(table, key, value));
    lull_collect();
    CHECK(!lull_table_count(table) && !is_alive(key) && !is_alive(value));
}

TEST(a_table_that_dies_or_is_freed_takes_its_values_and_its_memory_along)
{
    struct node *key = keep(new_node());
    keep(lull_table_create());
    lull_collect();
    size_t used = stats_now().used;
    for (int by_hand = 0; by_hand < 2; by_hand++) {
        struct lull_table *table = lull_table_create();
        struct node *value = new_node();
        LULL_STORE(value->other, table);
        CHECK_OK(lull_table_put(table, key, value));
        lull_free(by_hand ? table : NULL);
        lull_collect();
        CHECK_EQ(stats_now().used, used);
    }
}

/* Each value is the next key, or the next table. Returns the work of one cycle. */
static uint64_t collect_chain(size_t length, bool backwards, bool of_tables)
{
    sim_start(4 * MIB, NULL);
    struct lull_table *table = keep(lull_table_create());
    CHECK_OK(lull_inhibit_collection());
    for (size_t n = 0; n < length; n++)
        nodes[backwards ? length - 1 - n : n] =
            of_tables ? (void *)lull_table_create() : new_node();
    for (size_t n = 1; n < length; n++) {
        size_t i = backwards ? length - n : n;
        CHECK_OK(of_tables ? lull_table_put((void *)nodes[i - 1], table, nodes[i])
                           : lull_table_put(table, nodes[i - 1], nodes[i]));
    }
    CHECK_OK(lull_allow_collection());
    keep(nodes[0]);

    uint64_t before = stats_now().counters.mark_work;
    CHECK_LE(longest_marking_slice(), 2 * slice_work());
    uint64_t work = stats_now().counters.mark_work - before;
    CHECK(is_alive(nodes[length - 1]));
    drop(nodes[0]);
    CHECK_LE(longest_marking_slice(), 2 * slice_work());
    CHECK(!is_alive(nodes[length - 1]) && !lull_table_count(table));
    return work;
}

TEST(a_chain_of_ephemerons_costs_linear_work_in_either_order)
{
    for (unsigned way = 0; way < 4; way++)
        CHECK_LE(collect_chain(MANY, way & 1, way & 2),
                 11 * collect_chain(MANY / 10, way & 1, way & 2));
}

TEST(entries_may_change_between_any_two_slices)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 16, .strict = steps % 2});
        struct lull_table *from = keep(lull_table_create());
        struct lull_table *to = keep(lull_table_create());
        for (size_t i = 0; i < 5; i++)
            CHECK_OK(lull_table_put(from, keep(nodes[i] = new_node()), new_node()));
        more = step_into_cycle(steps / 2);
        for (size_t i = 0; i < 5; i++)
            CHECK_OK(lull_table_put(to, nodes[i], lull_table_remove(from, nodes[i])));
        lull_free(from);
        step_until(LULL_RESTING);
        for (size_t i = 0; i < 5; i++)
            CHECK(is_alive(lull_table_get(to, nodes[i])));
    }
}

TEST(an_object_in_a_bank_added_while_clearing_is_not_taken_for_dead)
{
    sim_start(64 * KIB, &(struct lull_config){.slice_work = 1});
    struct watcher *watcher = keep(lull_new(&watcher_type));
    step_until(LULL_CLEARING);
    CHECK_OK(lull_add_memory(sim_ram(MIB), MIB));
    struct node *target = keep(lull_alloc_data(128 * KIB));
    LULL_WEAK_SET(watcher->target, target);
    CHECK_EQ(lull_current_phase(), LULL_CLEARING);
    finish_cycle();
    CHECK_EQ(LULL_WEAK_GET(watcher->target), target);
    CHECK_OK(lull_verify(NULL));
}

TEST(a_value_put_between_any_two_slices_survives_this_cycle_and_the_next)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 16});
        struct lull_table *table = keep(lull_table_create());
        struct node *key = keep(new_node());
        struct node *value = keep(new_node());
        drop(value); /* only this test knows it, as a foreign heap or a device might */

        more = run_into_cycle(steps) && lull_current_phase() == LULL_MARKING;
        if (more) {
            CHECK_OK(lull_table_put(table, key, value));
            lull_collect();
            CHECK(is_alive(value));
        }
    }
}

TEST(a_holder_in_a_bank_that_came_later_is_cleared)
{
    keep(lull_new(&watcher_type));
    char *bank = sim_ram(MIB);
    CHECK_OK(lull_add_memory(bank, MIB));
    struct watcher *watchers = keep(lull_new_array(&watcher_type, UNIT_RAM / sizeof *watchers));
    CHECK((char *)watchers > bank && (char *)watchers < bank + MIB);
    LULL_WEAK_SET(watchers[1].target, new_node());
    lull_collect();
    CHECK(!LULL_WEAK_GET(watchers[1].target));
}

struct link {
    LULL_WEAK_PTR(char) target;
};

static const struct lull_field link_fields[] = {LULL_WEAK(struct link, target)};
static const struct lull_type link_type = {LULL_LAYOUT(struct link, link_fields)};

TEST(a_weak_field_gives_null_once_its_target_is_freed_in_any_phase)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_restart(&(struct lull_config){.slice_work = 8});
        struct link *links = keep(lull_new_array(&link_type, 2));
        const size_t used = stats_now().used;
        char *target = keep(lull_alloc(100));
        LULL_WEAK_SET(links[0].target, target);
        LULL_WEAK_SET(links[1].target, target + 70);
        more = step_into_cycle(steps);
        drop(target);
        lull_free(target);
        for (size_t i = 0; i < 50; i++) {
            CHECK(!LULL_WEAK_GET(links[0].target) && !LULL_WEAK_GET(links[1].target));
            CHECK(lull_alloc(100));
            lull_step();
        }
        CHECK_OK(lull_verify(NULL));
        lull_collect();
        CHECK_EQ(stats_now().used, used);
    }
}

TEST(only_the_target_of_a_weak_field_is_held_back_by_a_free)
{
    struct link *link = keep(lull_new(&link_type));
    void *neighbour = keep(lull_alloc(1));
    LULL_WEAK_SET(link->target, keep(lull_alloc(1)));
    const size_t used = stats_now().used;
    lull_free(neighbour);
    CHECK_EQ(stats_now().used, used - GRANULE_SIZE);
}

TEST(freed_targets_come_back_while_collection_is_inhibited)
{
    struct link *link = keep(lull_new(&link_type));
    CHECK_OK(lull_inhibit_collection());
    for (size_t i = 0; i < 10 * UNIT_RAM / KIB; i++) {
        char *target = lull_alloc(KIB);
        CHECK(target && !LULL_WEAK_GET(link->target));
        LULL_WEAK_SET(link->target, target);
        lull_free(target);
    }
}

TEST(a_resized_object_keeps_its_weak_references_and_entries_in_any_phase)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_restart(&(struct lull_config){.slice_work = 8});
        struct link *link = keep(lull_new(&link_type));
        struct lull_table *table = keep(lull_table_create());
        char *object = sim.main.stack[1] = lull_alloc_data(100);
        struct lull_weak *handle = lull_weak_create(object);
        LULL_WEAK_SET(link->target, object + 3);
        CHECK_OK(lull_table_put(table, object, make_list(&sim.main.stack[0], 2)));
        sim.main.stack[0] = NULL;

        more = step_into_cycle(steps);
        char *moved = sim.main.stack[1] = lull_realloc(object, 1000);
        finish_cycle();
        CHECK(moved != object && lull_weak_get(handle) == moved);
        CHECK_EQ(LULL_WEAK_GET(link->target), moved + 3);
        check_list(lull_table_get(table, moved), 2);
        lull_free(moved);
        CHECK(!LULL_WEAK_GET(link->target) && !lull_weak_get(handle) && !lull_table_count(table));
    }
}

static void copy_links_after(size_t steps, unsigned promises_at_first)
{
    enum {
        LINKS = 40
    };
    promise(promises_at_first);
    struct link *cache = keep(lull_new_array(&link_type, LINKS));
    for (size_t i = 0; i < LINKS; i++)
        LULL_WEAK_SET(cache[i].target, lull_alloc_data(1));
    step_into_cycle(steps);
    promise(0);
    struct link *copy = keep(lull_new_array(&link_type, LINKS));
    for (size_t i = 0; i < LINKS; i++)
        copy[i] = cache[LINKS - 1 - i];
    finish_cycle();
    for (size_t i = 0; i < LINKS; i++)
        CHECK(!copy[i].target.lull_target || is_alive(copy[i].target.lull_target));
}

TEST(weak_fields_may_be_copied_by_assignment_unless_that_is_promised_away)
{
    for (size_t steps = 0; steps < 200; steps++) {
        sim_restart(&(struct lull_config){.slice_work = 8});
        copy_links_after(steps / 2, steps % 2 ? BOTH_PROMISES : 0);
    }
}

TEST(a_handle_that_has_been_released_is_refused)
{
    struct lull_weak *stale = lull_weak_create(keep(lull_alloc(8)));
    lull_weak_release(stale);
    void *object = keep(lull_alloc(8));
    struct lull_weak *successor = lull_weak_create(object);
    for (size_t i = 0; i < 2; i++) {
        lull_weak_release(stale);
        CHECK_ERROR(LULL_UNBALANCED);
        CHECK_FAILS(lull_weak_get(stale), LULL_NOT_REGISTERED);
        CHECK_EQ(lull_weak_get(successor), object);
        lull_weak_release(successor);
        successor = lull_weak_create(object);
    }
    CHECK_OK(lull_verify(NULL));
}

struct outward {
    LULL_WEAK_PTR(void) target;
    void **vector;
    size_t length;
};

static void expect_no_target(void *holder)
{
    CHECK(!LULL_WEAK_GET(((struct outward *)holder)->target));
}

TEST(a_finalizer_finds_null_where_a_freed_targets_memory_could_be_reused)
{
    static const struct lull_field fields[] = {LULL_WEAK(struct outward, target),
                                               LULL_VECTOR_REFS(struct outward, vector, length)};
    static const struct lull_type type = {LULL_LAYOUT(struct outward, fields),
                                          LULL_FINALIZER(expect_no_target)};
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(64 * KIB, &(struct lull_config){.slice_work = 1});
        struct outward *holder = keep(lull_new(&type));
        void *target = lull_alloc_data(20 * KIB);
        keep(lull_alloc_data(20 * KIB));
        LULL_WEAK_SET(holder->target, target);
        lull_free(target);
        drop(holder);
        lull_request_cycle();
        while (lull_current_phase() != LULL_CLEARING)
            lull_step();
        for (size_t i = 0; i < steps && lull_current_phase() == LULL_CLEARING; i++)
            lull_step();
        more = lull_current_phase() == LULL_CLEARING;
        if (stats_now().largest_free >= 20 * KIB)
            sim.main.stack[0] = lull_alloc_data(20 * KIB);
        finish_cycle();
        CHECK_EQ(lull_run_finalizers(NULL, 1), 1);
    }
}

static struct link *links;

static void reverse_links(void)
{
    struct link first = links[0];
    links[0] = links[39];
    links[39] = first;
    lull_handler_ran();
}

static void reverse_links_once(void)
{
    if (lull_current_phase() == LULL_CLEARING && !links[1].target.lull_target &&
        links[39].target.lull_target)
        reverse_links();
}

TEST(a_handler_that_says_that_it_ran_may_copy_weak_fields)
{
    promise(LULL_HANDLERS_HIDE_NO_POINTERS);
    links = keep(lull_new_array(&link_type, 40));
    for (size_t i = 0; i < 40; i++)
        LULL_WEAK_SET(links[i].target, lull_alloc_data(1));
    sim.interrupt = reverse_links_once;
    lull_collect();
    sim.interrupt = NULL;
    for (size_t i = 0; i < 40; i++)
        CHECK(!links[i].target.lull_target);
}

static void do_nothing(void *object)
{
    (void)object;
}

TEST(a_key_that_awaits_a_strict_finalizer_has_lost_its_entry)
{
    static const struct lull_type type = {LULL_LEAF(long), LULL_FINALIZER(do_nothing),
                                          LULL_STRICT_FINALIZERS};
    struct lull_table *table = keep(lull_table_create());
    void *key = keep(lull_new(&type));
    CHECK_OK(lull_table_put(table, key, lull_alloc_data(1)));
    drop(key);
    lull_collect();
    CHECK(lull_finalizers_due(NULL) && !lull_table_count(table));
}
