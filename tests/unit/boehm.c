/* Where gc.h meets frees by hand and Lull's own features. The rest is in tests/dropin. */
#include "../../gc/compat/include/gc.h"
#include "unit.h"
#include <lull/weak.h>

/* The simulated machine scans no statics, and the layer keeps its records in some. */
static void root_statics(void)
{
    extern char bss_start[] __asm__("__bss_start"), bss_end[] __asm__("_end");
    GC_add_roots(bss_start, bss_end);
}

TEST(a_link_disappears_after_its_target_is_freed_by_hand)
{
    void *links[2];
    root_statics();
    links[0] = links[1] = keep(GC_malloc(64));
    CHECK_EQ(GC_general_register_disappearing_link(&links[0], links[0]), GC_SUCCESS);
    CHECK_EQ(GC_register_long_link(&links[1], links[1]), GC_SUCCESS);
    drop(links[0]);
    GC_free(links[0]);
    GC_gcollect();
    CHECK(!links[0] && !links[1]);
}

static void resurrect(void *object, void *data)
{
    (void)data;
    keep(object);
}

TEST(a_key_or_a_table_that_a_finalizer_gets_keeps_its_values)
{
    root_statics();
    for (int of_table = 0; of_table < 2; of_table++) {
        struct lull_table *table = keep(lull_table_create());
        void *key = keep(GC_malloc(8));
        struct node *value = make_list(&sim.main.stack[0], 3);
        CHECK_OK(lull_table_put(table, key, value));
        GC_register_finalizer(of_table ? table : key, resurrect, NULL, NULL, NULL);
        drop(of_table ? table : key);
        drop(value);
        for (int cycle = 0; cycle < 2; cycle++) {
            GC_gcollect();
            CHECK_EQ(lull_table_get(table, key), value);
            check_list(value, 3);
        }
    }
}

static void *allocate_under_the_lock(void *unused)
{
    (void)unused;
    return GC_malloc(4 * KIB);
}

TEST(a_call_under_the_allocation_lock_panics_by_name)
{
    root_statics();
    GC_init();
    CHECK_PANICS(GC_call_with_alloc_lock(allocate_under_the_lock, NULL), "GC_call_with_alloc_lock");
}
