/* Regions: a collection, or a handler, that comes at the worst moment. */
#include "regions.h"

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
