/* Interleavings that the Spin model shows to be dangerous in strict mode. Each needs two threads
 * to run between the same two slices, or one to run twice, so the preemption sweep has none. */
#include "unit.h"

static struct sim_thread threads[2];
static struct sim_thread *const early = &threads[0]; /* scanned first */
static struct sim_thread *const late = &threads[1];
static struct node *root;

static void step_from_idle(void)
{
    sim_switch(late);
    sim_switch(NULL);
    lull_step();
}

/* Leaves `late` with the only pointer to a white list of two, `slices` into the second round.
 * It has kept that pointer out of the first round's way. NULL once that is too late. */
static struct node *white_list_in_second_round(size_t slices)
{
    sim_start(UNIT_RAM, &(struct lull_config){.strict = true, .slice_work = 1});
    root = NULL;
    CHECK_OK(lull_add_root_slots(&root, 1));
    sim_attach(early);
    sim_attach(late);
    void *volatile *slot = &late->stack[SIM_STACK_WORDS - 1];
    struct node *list = make_list((void **)slot, 2);

    *slot = NULL;
    lull_request_cycle();
    while (stats_now().counters.rounds < 2)
        step_from_idle();
    *slot = list;
    while (slices--)
        lull_step();
    sim_switch(late);
    return stats_now().phase == LULL_MARKING ? list : NULL;
}

/* `late` publishes the list, and `early` takes its tail before the marker has seen its head. */
static void check_tail_survives_after(struct node *(*prepare)(struct node *list))
{
    struct node *list;
    for (size_t slices = 0; (list = white_list_in_second_round(slices)); slices++) {
        LULL_STORE(root, prepare(list));
        late->stack[SIM_STACK_WORDS - 1] = NULL;

        sim_switch(early);
        struct node *tail = early->stack[0] = root->next;
        LULL_STORE(root->next, NULL);

        sim_switch(NULL);
        step_until(LULL_RESTING);
        CHECK(is_alive(tail));
    }
}

static struct node *as_it_is(struct node *list)
{
    return list;
}

static struct node *with_head_moved(struct node *list)
{
    return lull_realloc(list, 2 * sizeof *list);
}

TEST(a_round_in_which_the_barrier_shades_is_not_clean)
{
    check_tail_survives_after(as_it_is);
}

TEST(a_round_in_which_realloc_frees_a_white_object_is_not_clean)
{
    check_tail_survives_after(with_head_moved);
}

/* Its stack lies first in the list, so the round does not come back to it. */
TEST(a_new_thread_may_get_the_only_pointer_behind_a_clean_round)
{
    struct node *list;
    for (size_t slices = 0; (list = white_list_in_second_round(slices)); slices++) {
        CHECK_OK(lull_thread_detach(&early->lull));
        early->stack[0] = list;
        CHECK_OK(lull_thread_attach(&early->lull));
        late->stack[SIM_STACK_WORDS - 1] = NULL;

        sim_switch(NULL);
        step_until(LULL_RESTING);
        CHECK(is_alive(list));
    }
}
