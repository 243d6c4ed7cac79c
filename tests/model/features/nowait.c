/* The calls that never wait, from threads, and from handlers that find the lock free or taken. */
#include "../model.h"
#include "../peek.h"
#include <lull/nowait.h>

void *allocate_nowait(enum form form, size_t size)
{
    size_t holds = sim.holds[LULL_HOLD_THREADS];
    void *object = form == DATA ? lull_alloc_data_nowait(size) : lull_alloc_nowait(size);
    CHECK_EQ(sim.holds[LULL_HOLD_THREADS], holds);
    return object;
}

void check_nowait_failure(void)
{
    lull_status why = lull_take_error();
    if (why != LULL_TOO_LARGE)
        CHECK_STATUS(why, LULL_RESERVE_EMPTY);
}

OPERATION(fill_the_stock, IN_THREAD, 2)
{
    if (!one_in(8))
        return;
    lull_status status;
    model.holds_pages = true;
    INTERRUPTIBLY(status = lull_stock(choose_scaled(1024), choose(3)));
    CHECK(status == LULL_OK || status == LULL_NO_MEMORY);
    lull_status error = lull_take_error();
    CHECK(error == status || (error == LULL_INHIBITED && model.inhibitions));
}

OPERATION(allocate_without_waiting, IN_THREAD | IN_HANDLER, 20)
{
    struct order order = make_order();
    if (order.form == TYPED || shadow_count > MOST_SHADOWS / 2)
        return;
    order = (struct order){.form = order.form, .size = order.size, .nowait = true};
    if (!sim.in_handler)
        sim_open_fast_path();
    struct shadow *object = allocate_as(&order);
    if (object && sim.in_handler)
        tally.paths[sim.held[LULL_HOLD_THREADS] ? NOWAIT_BESIDE_THE_LOCK : NOWAIT_IN_A_HANDLER]++;
    insert(object);
}

void free_without_waiting(struct shadow *object)
{
    void *address = object->address;
    size_t holds = sim.holds[LULL_HOLD_THREADS];
    size_t cached = cached_granules();
    if (sim.in_handler) {
        lull_free_nowait(address);
        tally.paths[CACHED_BY_A_HANDLER] += cached_granules() > cached;
        tally.paths[FREE_DEFERRED] += follow_a_handlers_free(object);
        CHECK(sim.held[LULL_HOLD_THREADS] || !lull_base(address));
    } else {
        FREEING(object, lull_free_nowait(address));
    }
    CHECK_EQ(sim.holds[LULL_HOLD_THREADS], holds);
    CHECK_ERROR(LULL_OK);
}

/* A feature that has notes on the object hears of a deferred free too late for the model. */
OPERATION(free_an_object_without_waiting, IN_THREAD | IN_HANDLER, 15)
{
    struct place place = pick_sole_pointer();
    struct shadow *object = target_of(place);
    if (!object || lull_is_permanent(object->address) ||
        (object->noted && sim.held[LULL_HOLD_THREADS]))
        return;
    unlink_object(place);
    free_without_waiting(object);
}
