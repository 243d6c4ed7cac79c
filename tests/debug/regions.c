#include "../unit/regions.h"
#include "mistakes.h"
#include <lull/keep.h>

static struct node *old_holder(void)
{
    start_regions(UNIT_RAM, NULL);
    push_node(0, &node_type, 0);
    make_old(0);
    return held[0];
}

TEST(a_missing_card_mark_names_object_type_and_field)
{
    struct node *holder = old_holder();
    struct node *young = holder->other = new_node(&node_type, 1);
    CHECK_PANICS(lull_collect_young(),
                 TEXT("missing card mark: struct node %p .other points to struct node %p\n",
                      (void *)holder, (void *)young));
}

TEST(a_missing_card_mark_is_found_though_the_target_is_kept_and_only_moves)
{
    struct node *holder = old_holder();
    holder->other = push_node(1, &mover_type, 1);
    CHECK_PANICS(lull_collect_young(), "missing card mark");
}

TEST(garbage_that_points_to_a_freed_object_is_no_certain_mistake)
{
    struct node *holder = old_holder();
    struct node *freed = new_node(&node_type, 1);
    LULL_STORE(held[0], NULL);
    lull_free(freed);
    holder->other = new_node(&node_type, 2); /* as if it had taken the freed one's place */
    CHECK_OK(lull_collect_young());
    CHECK(sim_logged("missing card mark, unless the holder is garbage: struct node"));

    lull_collect();
    push_node(0, &node_type, 0);
    make_old(0);
    ((struct node *)held[0])->other = new_node(&node_type, 3);
    CHECK_PANICS(lull_collect_young(), "missing card mark: ");
}

TEST(with_the_card_mark_the_same_store_passes)
{
    struct node *holder = old_holder();
    LULL_STORE(holder->next, new_node(&mover_type, 1));
    CHECK_OK(lull_collect_young());
    CHECK(is_alive(holder->next) && holder->next->value == 1);
    CHECK_EQ(lull_debug_warnings(), 0);
}

TEST(a_handler_that_stores_a_movable_object_is_warned_unless_it_is_pinned)
{
    struct node *holder = old_holder();
    struct node *mover = push_node(1, &mover_type, 1);
    CHECK_OK(lull_pin(mover));
    AS_HANDLER(LULL_STORE(holder->other, mover));
    CHECK_EQ(lull_debug_warnings(), 0);
    CHECK_OK(lull_unpin(mover));
    AS_HANDLER(LULL_STORE(holder->other, mover));
    CHECK(sim_logged(TEXT("a handler used the movable object at %p", (void *)mover)));
}
