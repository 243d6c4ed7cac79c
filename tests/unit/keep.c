/* Counted roots, pins, groups and providers. */
#include "unit.h"
#include <lull/keep.h>

enum {
    MANY = 3000
};

static void *objects[MANY];

TEST(two_owners_do_not_undo_each_other)
{
    void *object = lull_alloc(1);
    CHECK(!lull_is_rooted(object));
    CHECK_REFUSES(lull_unroot(object), LULL_UNBALANCED);
    CHECK_OK(lull_root(object));
    CHECK_OK(lull_root(object));
    CHECK_OK(lull_unroot(object));
    lull_collect();
    CHECK(is_alive(object) && lull_is_rooted(object) && !lull_is_pinned(object));
    CHECK_REFUSES(lull_unpin(object), LULL_UNBALANCED);
    CHECK_OK(lull_unroot(object));
    CHECK_REFUSES(lull_unroot(object), LULL_UNBALANCED);
    lull_collect();
    CHECK(!is_alive(object));
}

TEST(a_buffer_that_only_a_device_knows_stays_until_it_is_unpinned)
{
    char *buffer = memset(lull_alloc_data(512), 7, 512);
    CHECK_OK(lull_pin(buffer + 100));
    for (int cycle = 0; cycle < 100; cycle++) {
        CHECK(lull_alloc(512));
        lull_collect();
    }
    CHECK(is_alive(buffer) && is_filled(buffer, 512, 7));
    CHECK(lull_is_pinned(buffer) && lull_is_rooted(buffer));
    lull_free(buffer);
    CHECK_ERROR(LULL_ROOTED);
    CHECK_FAILS(lull_realloc(buffer, 4096), LULL_ROOTED);
    CHECK_OK(lull_unpin(buffer));
    lull_collect();
    CHECK(!is_alive(buffer));
}

TEST(only_objects_can_be_rooted)
{
    void *object = keep(lull_alloc(1));
    CHECK_REFUSES(lull_root(NULL), LULL_NOT_IN_HEAP);
    CHECK_REFUSES(lull_root_in(NULL, object), LULL_BAD_ARGUMENT);
    lull_free(object);
    CHECK_REFUSES(lull_pin(object), LULL_NOT_ALLOCATED);
    sim_reset();
    CHECK_REFUSES(lull_root(object), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_unroot(object), LULL_NOT_STARTED);
}

TEST(rooting_fails_cleanly_in_a_full_heap)
{
    void *rooted = keep(lull_alloc(1));
    void *other = keep(lull_alloc(1));
    CHECK_OK(lull_root(rooted));
    for (void **link; (link = lull_alloc(sizeof *link)); sim.main.stack[0] = link)
        *link = sim.main.stack[0];
    CHECK_OK(lull_root(rooted));
    CHECK(lull_root(other) != LULL_OK && !lull_is_rooted(other));
    CHECK(lull_take_error() != LULL_OK);
}

TEST(a_group_lets_go_of_its_own_roots_and_of_their_memory)
{
    sim_start(MIB, NULL);
    void *shared = lull_alloc(1);
    CHECK_OK(lull_root(shared));
    lull_collect();
    size_t used = stats_now().used;

    struct lull_group *driver = lull_group_create();
    CHECK_REFUSES(lull_unroot_in(driver, shared), LULL_UNBALANCED);
    CHECK_OK(lull_root_in(driver, shared));
    for (size_t i = 0; i < MANY; i++)
        CHECK_OK(lull_root_in(driver, objects[i] = keep(lull_alloc(1)))), drop(objects[i]);
    for (size_t i = 0; i < MANY; i += 3)
        CHECK_OK(lull_unroot_in(driver, objects[i]));
    CHECK_LE(longest_marking_slice(), 2 * slice_work());
    for (size_t i = 0; i < MANY; i++)
        CHECK(is_alive(objects[i]) == (i % 3 != 0) && lull_is_rooted(objects[i]) == (i % 3 != 0));

    lull_group_release(driver);
    lull_collect();
    CHECK(is_alive(shared));
    CHECK_EQ(stats_now().used, used);
}

TEST(roots_may_come_and_go_between_any_two_slices)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(MIB, &(struct lull_config){.slice_work = 32, .strict = steps % 2});
        struct lull_group *from = lull_group_create();
        for (size_t i = 0; i < 100; i++)
            CHECK_OK(lull_root_in(from, objects[i] = lull_alloc_data(1)));
        more = step_into_cycle(steps / 2);

        struct lull_group *to = lull_group_create();
        for (size_t i = 0; i < 100; i++)
            CHECK_OK(lull_root_in(to, objects[i]));
        lull_group_release(from);
        step_until(LULL_RESTING);
        for (size_t i = 0; i < 100; i++)
            CHECK(is_alive(objects[i]));
    }
}

static size_t passes;

static bool provide(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    void *const *slots = holder;
    passes += !*cursor;
    CHECK_FAILS(lull_alloc(1), LULL_IN_CALLBACK);
    while (*cursor < MANY) {
        if (!lull_visit(tracer, slots[(*cursor)++]))
            return false;
    }
    return true;
}

TEST(a_provider_is_asked_in_short_slices_until_it_is_removed)
{
    static struct lull_provider provider = {.trace = provide, .arg = objects};
    CHECK_REFUSES(lull_remove_provider(&provider), LULL_NOT_REGISTERED);
    CHECK_OK(lull_add_provider(&provider));
    CHECK_OK(lull_add_provider(&provider));
    for (size_t i = 0; i < MANY; i++)
        objects[i] = lull_alloc(1);
    CHECK_LE(longest_marking_slice(), 2 * slice_work());
    for (size_t i = 0; i < MANY; i++)
        CHECK(is_alive(objects[i]));

    step_into_cycle(3);
    CHECK_OK(lull_remove_provider(&provider));
    passes = 0;
    lull_collect();
    CHECK(!passes && !is_alive(objects[0]));
}

TEST(a_plain_provider_needs_no_barrier_and_a_guarded_one_is_asked_once)
{
    for (int guarded = 0; guarded < 2; guarded++) {
        sim_start(UNIT_RAM, NULL);
        struct lull_provider provider = {.trace = provide, .arg = objects, .guarded = guarded};
        CHECK_OK(lull_add_provider(&provider));
        void *moved = objects[MANY - 1] = lull_alloc(1);
        objects[0] = NULL;
        passes = 0;
        step_into_cycle(3);
        CHECK_EQ(passes, 1);
        if (guarded)
            LULL_STORE(objects[0], moved);
        else
            objects[0] = moved;
        objects[MANY - 1] = NULL;
        step_until(LULL_RESTING);
        CHECK(is_alive(moved));
        CHECK_EQ(passes == 1, guarded);
    }
}

TEST(a_group_that_has_been_released_is_refused)
{
    void *object = keep(lull_alloc(1));
    struct lull_group *stale = lull_group_create();
    lull_group_release(stale);
    struct lull_group *successor = lull_group_create();
    CHECK_OK(lull_root_in(successor, object));
    lull_group_release(stale);
    CHECK_ERROR(LULL_UNBALANCED);
    CHECK_REFUSES(lull_unroot_in(stale, object), LULL_UNBALANCED);
    CHECK(lull_is_rooted(object));
    CHECK_OK(lull_verify(NULL));
    CHECK_PANICS(lull_root_in(stale, object), "has been released");
}

/* Each record that a search passes lies on a page of its own. */
TEST(rooting_one_object_in_many_groups_does_not_pass_them_all)
{
    enum {
        GROUPS = 2000
    };
    static struct lull_group *groups[GROUPS];
    sim_start(16 * MIB, NULL);
    CHECK_OK(lull_inhibit_collection());
    void *shared = keep(lull_alloc(1));
    for (size_t i = 0; i < GROUPS; i++) {
        CHECK_OK(lull_root_in(groups[i] = lull_group_create(), shared));
        for (size_t filler = 0; filler < 32; filler++)
            CHECK(lull_alloc_data(120));
    }
    watch_pages(sim.ram, sim.ram_size);
    CHECK_OK(lull_root_in(lull_group_create(), shared));
    CHECK_LT(pages_touched(), GROUPS / 16);

    for (size_t i = 0; i < GROUPS; i++) {
        CHECK_OK(lull_unroot_in(groups[i * 7 % GROUPS], shared));
        CHECK(lull_is_rooted(shared));
    }
}
