/* The verifier names each kind of damage, and where it is. Some of it only a wild write into Lull's
 * tables could do, so this file knows their layout. */
#include "../../gc/heap/block.h"
#include "../../gc/plan/incremental/pacer.h"
#include "unit.h"

static struct lull_fault check_fault(const char *what, const void *where)
{
    struct lull_fault fault;
    CHECK_REFUSES(lull_verify(&fault), LULL_CORRUPT);
    if (!strstr(fault.what, what))
        FAIL("the verifier says: %s", fault.what);
    CHECK(!where || fault.where == where);
    CHECK(sim_logged(what));
    return fault;
}

static granule granule_at(const void *address)
{
    return granule_of((word)address);
}

static struct row *row_at(const void *address)
{
    return row_of(lull_pool.banks, granule_at(address));
}

enum {
    HOLE_SIZE = 300 /* too long for the cache */
};

/* Holes of one size between live objects; the last is the first in their list. */
static void make_holes(char **holes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        holes[i] = lull_alloc_data(HOLE_SIZE);
        keep(lull_alloc_data(HOLE_SIZE));
    }
    for (size_t i = 0; i < count; i++)
        lull_free(holes[i]);
    CHECK_OK(lull_verify(NULL));
}

TEST(the_verifier_names_the_field_whose_barrier_is_missing)
{
    promise(BOTH_PROMISES);
    static struct sim_thread late;
    static void *early;
    sim_restart(&(struct lull_config){.slice_work = 1});
    CHECK_OK(lull_add_root_slots(&early, 1));
    sim_attach(&late);
    struct node *parent = early = lull_new(&node_type);
    late.stack[0] = lull_alloc(1);
    run_into_cycle(3);
    parent->other = late.stack[0];
    late.stack[0] = NULL;
    finish_cycle();

    struct lull_fault fault = check_fault("a field points into free memory", &parent->other);
    CHECK(!strcmp(fault.type, "struct node") && !strcmp(fault.field, "other"));
    CHECK(sim_logged("struct node, field other"));
}

TEST(the_verifier_finds_a_field_that_points_deep_into_a_freed_object)
{
    struct node *node = keep(lull_new(&node_type));
    char *large = lull_alloc(100 * KIB);
    LULL_STORE(node->other, large + 50 * KIB);
    lull_free(large);
    check_fault("a field points into free memory", &node->other);
}

TEST(the_verifier_finds_an_overrun_of_a_typed_object)
{
    struct node *node = keep(lull_new(&node_type));
    memset(node, 0, sizeof *node + sizeof(void *));
    check_fault("type word", node);
}

TEST(the_verifier_finds_a_write_to_freed_memory)
{
    char *holes[3];
    make_holes(holes, 3);
    memset(holes[1], 0x41, 4);
    check_fault("free memory was written to", holes[1]);
}

TEST(the_verifier_finds_a_write_to_the_second_word_of_freed_memory)
{
    char *holes[3];
    make_holes(holes, 3);
    memset(holes[1] + sizeof(void *), 0, sizeof(void *));
    check_fault("free memory was written to", holes[1]);
}

TEST(the_verifier_finds_freed_memory_that_was_zeroed)
{
    char *holes[3];
    make_holes(holes, 3);
    memset(holes[1], 0, sizeof(void *));
    check_fault("cut short", NULL);
}

TEST(the_verifier_survives_a_list_that_is_a_ring)
{
    char *holes[3];
    make_holes(holes, 3);
    links_of(granule_at(holes[0]))->next = granule_at(holes[2]);
    links_of(granule_at(holes[2]))->previous = granule_at(holes[0]);
    check_fault("free memory was written to", NULL);
}

TEST(the_verifier_finds_a_list_that_starts_at_an_object)
{
    char *holes[1];
    make_holes(holes, 1);
    void *object = lull_alloc(1);
    lull_pool.banks->lists[SMALL_SIDE].first[size_class_of(granule_of(HOLE_SIZE + GRANULE_BYTES))] =
        granule_at(object);
    check_fault("starts with something else", object);
}

static void turn_into_a_listed_hole(const void *data)
{
    row_at(data)->kind_exact &= ~bit_of(granule_at(data));
    row_at(data)->grey |= bit_of(granule_at(data));
}

TEST(the_verifier_finds_a_hole_in_no_list)
{
    void *lost = lull_alloc_data(1);
    lull_alloc_data(1);
    turn_into_a_listed_hole(lost);
    check_fault("in no list", NULL);
}

TEST(the_verifier_finds_holes_that_were_not_merged)
{
    char *holes[2];
    make_holes(holes, 2);
    turn_into_a_listed_hole(sim.main.stack[SIM_STACK_WORDS - 1]);
    check_fault("neighbours", NULL);
}

TEST(the_verifier_finds_a_stale_mark)
{
    char *object = lull_alloc(100);
    row_at(object)->black |= bit_of(granule_at(object));
    check_fault("still marked", object);
}

TEST(the_verifier_finds_a_mark_inside_an_object)
{
    char *inside = (char *)lull_alloc(100) + GRANULE_BYTES;
    row_at(inside)->black |= bit_of(granule_at(inside));
    check_fault("no chunk's start", inside);
}

TEST(the_verifier_finds_a_lost_first_block)
{
    lull_alloc(1);
    void *low = address_of(lull_pool.banks->floor);
    row_at(low)->grey = 0;
    check_fault("first chunk", low);
}

TEST(the_verifier_finds_a_lost_end)
{
    void *last = lull_alloc(1);
    *row_at(address_of(lull_pool.banks->end)) = (struct row){0};
    check_fault("past the end", last);
}

TEST(the_verifier_finds_wrong_tiles)
{
    void *large = lull_alloc(50 * KIB);
    tile_of(lull_pool.banks, granule_at(large))->end--;
    check_fault("tiles", large);
}

TEST(the_verifier_finds_a_wrong_owner)
{
    void *large = lull_alloc(50 * KIB);
    set_owner(lull_pool.banks, granule_at(large), 7);
    check_fault("no heap", NULL);
}

TEST(the_verifier_finds_wrong_statistics)
{
    lull_pool.free--;
    check_fault("count of free memory", NULL);
}

TEST(garbage_may_point_at_what_was_freed_in_any_phase)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_restart(&(struct lull_config){.slice_work = 8});
        struct node *request = keep(lull_new(&node_type));
        LULL_STORE(request->other, lull_alloc_data(100));
        more = step_into_cycle(steps);
        lull_free(request->other);
        drop(request);
        CHECK_OK(lull_verify(NULL));
    }
}
