#include "unit.h"
#include <lull/debug.h>
#include <lull/reserve.h>

static size_t cycles(void)
{
    return stats_now().counters.cycles;
}

TEST(a_cycle_at_every_allocation_takes_an_unrooted_object_at_once)
{
    struct lull_heap *heap = lull_heap_create(&(struct lull_heap_config){.name = "a"});
    CHECK(lull_heap_alloc(heap, 1, 0) && lull_new(&node_type));
    CHECK_OK(lull_set_stress(LULL_STRESS_CYCLE, 0));
    for (size_t i = 1; i <= 10; i++) {
        void *unrooted = lull_heap_alloc(heap, 1, 0);
        CHECK(lull_alloc(1) && !is_alive(unrooted));
        CHECK(lull_alloc_data(1) && lull_new(&node_type));
        CHECK_EQ(cycles(), 4 * i);
    }
}

TEST(a_slice_at_every_allocation_keeps_cycles_turning)
{
    CHECK_OK(lull_set_stress(LULL_STRESS_SLICE, 1));
    check_list(make_list(&sim.main.stack[0], 500), 500);
    CHECK_LE(5, cycles());
    CHECK_LT(cycles(), 250);
    CHECK_OK(lull_verify(NULL));
}

TEST(stress_keeps_its_interval_until_it_is_turned_off)
{
    CHECK_OK(lull_set_stress(LULL_STRESS_CYCLE, 10));
    for (int i = 0; i < 35; i++)
        CHECK(lull_alloc(1));
    CHECK_OK(lull_set_stress(LULL_STRESS_OFF, 0));
    for (int i = 0; i < 35; i++)
        CHECK(lull_alloc(1));
    CHECK_EQ(cycles(), 3);
    CHECK_REFUSES(lull_set_stress((enum lull_stress)3, 1), LULL_BAD_ARGUMENT);
}

TEST(stress_spares_handlers_reservations_and_inhibited_sections)
{
    CHECK_OK(lull_reserve_for_handlers(KIB));
    CHECK_OK(lull_reservation_begin(KIB));
    CHECK_OK(lull_set_stress(LULL_STRESS_CYCLE, 1));
    CHECK(lull_alloc(1));
    CHECK_OK(lull_reservation_end());
    AS_HANDLER(CHECK(lull_alloc(1)));
    CHECK_OK(lull_inhibit_collection());
    CHECK(lull_alloc(1));
    CHECK_ERROR(LULL_OK);
    CHECK_EQ(cycles(), 0);
}
