/* The handlers' reserve, and threads' reservations. */
#include "../model.h"
#include <lull/reserve.h>

enum {
    MOST_ORDERS = 8
};

static bool has_reserve;

OPERATION(reserve_for_handlers, IN_THREAD, 1)
{
    if (has_reserve || !one_in(4))
        return;
    lull_status status;
    INTERRUPTIBLY(status = lull_reserve_for_handlers(1 + choose_scaled(8 << 10)));
    has_reserve = status == LULL_OK;
    if (!has_reserve)
        check_refusal(status);
    else if (model.inhibitions) /* its collection was refused, but a handler has made room */
        lull_take_error();
}

OPERATION(free_in_a_handler, IN_HANDLER, 20)
{
    struct place place = pick_sole_pointer();
    struct shadow *object = target_of(place);
    if (!object || object->noted || !has_reserve || lull_is_permanent(object->address))
        return;
    unlink_object(place);
    lull_free(object->address);
    follow_a_handlers_free(object);
}

static uint64_t work_done(void)
{
    struct lull_counters counters = stats_now().counters;
    return counters.mark_work + counters.sweep_work;
}

/* Other threads may use up the heap, and collect, between the allocations. */
OPERATION(use_a_reservation, IN_THREAD, 2)
{
    if (lull_thread_current() != &sim.running->lull) { /* a listed thread */
        lull_status status = lull_reservation_begin(0);
        CHECK(status != LULL_OK && status == lull_take_error());
        return;
    }
    struct order orders[MOST_ORDERS];
    size_t count = choose(MOST_ORDERS + 1);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        orders[i] = make_order();
        orders[i].heap = NULL;
        size += lull_footprint(orders[i].size) + orders[i].alignment;
    }
    lull_status status;
    INTERRUPTIBLY(status = lull_reservation_begin(size));
    if (status != LULL_OK) {
        check_refusal(status);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t work = work_done();
        struct shadow *object = allocate_as(&orders[i]);
        CHECK(object && work_done() == work);
        insert(object);
        if (one_in(4))
            preempt();
    }
    CHECK_FAILS(lull_alloc(size + (8 << 10)), LULL_RESERVE_EMPTY);
    INTERRUPTIBLY(CHECK_OK(lull_reservation_end()));
}

static void start(void)
{
    has_reserve = false;
}

FEATURE(.start = start)
