#include "unit.h"

TEST(a_list_lives_as_long_as_its_root)
{
    struct node *list = make_list(&sim.main.stack[0], 100);
    lull_collect();
    check_list(list, 100);
    sim.main.stack[0] = NULL;
    lull_collect();
    CHECK(!is_alive(list));
}
