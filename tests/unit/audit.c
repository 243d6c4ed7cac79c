#include "unit.h"
#include <lull/debug.h>
#include <stdio.h>

static void *volatile statics[6];

static bool names(size_t index)
{
    char text[80];
    (void)snprintf(text, sizeof text, "the static at %p is no root", (void *)&statics[index]);
    return sim_logged(text);
}

TEST(the_audit_names_exactly_the_statics_that_lie_in_no_root)
{
    CHECK_EQ(lull_audit_statics(), 0);
    CHECK_OK(lull_add_root_range((void *)&statics[1], 2 * sizeof(void *)));
    CHECK_OK(lull_add_root_slots((void *)&statics[4], 1));
    struct node *node = keep(lull_new(&node_type));
    for (size_t i = 0; i < LULL_COUNT(statics); i++)
        statics[i] = &node->other;
    sim.main.registers[0] = node;

    CHECK_EQ(lull_audit_statics(), 3);
    CHECK(names(0) && names(3) && names(5) && sim_logged("points to struct node"));
    lull_free(node);
    CHECK_EQ(lull_audit_statics(), 0);
}

TEST(the_audit_leaves_out_a_static_pool)
{
    static _Alignas(16) char pool[32 * KIB];
    sim_reset();
    CHECK_OK(lull_init(pool, sizeof pool, NULL));
    make_list(&sim.main.stack[0], 10);
    CHECK_EQ(lull_audit_statics(), 0);
}
