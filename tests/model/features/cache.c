/* Programs that free much by hand, and so go through the cache of freed blocks. */
#include "../model.h"
#include "../peek.h"

/* It counts how often that has gone through the cache. */
OPERATION(free_and_take_again, IN_THREAD | IN_HANDLER, 30)
{
    struct order order = {one_in(2) ? DATA : PLAIN,
                          .size = choose(one_in(4) ? 17 * GRANULE : 3 * GRANULE)};
    struct shadow *object = shadow_count < MOST_SHADOWS / 2 ? allocate_as(&order) : NULL;
    if (!object)
        return;
    if (has_places(object)) /* for the next owner not to find */
        store(place_in(object), pick_object());
    const char *address = object->address;
    size_t cached = cached_granules();
    if (sim.in_handler || one_in(4))
        free_without_waiting(object);
    else
        FREEING(object, lull_free((void *)address));
    if (cached_granules() <= cached)
        return;
    tally.paths[lull_current_phase() == LULL_SWEEPING ? CACHED_IN_THE_SWEEP : CACHED_AT_REST]++;
    if (one_in(4))
        return;

    order.nowait = one_in(2);
    if (!sim.in_handler)
        sim_open_fast_path();
    object = allocate_as(&order);
    if (object && object->address == address)
        tally.paths[sim.in_handler ? REUSED_BY_A_HANDLER : REUSED_BY_A_THREAD]++;
    insert(object);
}

static void configure(struct lull_config *config)
{
    (void)config;
    model.bare = one_in(4);
}

FEATURE(.configure = configure)
