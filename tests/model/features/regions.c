/* Regions, which some programs start at some point, and objects that move.
 *
 * The model learns from the collector where each object has gone, and nothing else. It works out
 * from its own graph what every pointer should then be. */
#include "../model.h"
#include "../moves.h"
#include <lull/regions.h>

static bool started;
static bool may_stress;
static ptrdiff_t distances[MOST_SHADOWS]; /* by index: how far each has just moved */

static void follow_links(const struct shadow *holder)
{
    for (size_t word = 0, left = holder->links; left; word++) {
        const struct shadow *target = holder->targets[word];
        left -= target != NULL;
        if (!target || !distances[target->index])
            continue;
        if (holder->form != TYPED && holder->form != ROOT_SLOTS) {
            mark_shadows();
            if (is_reached(holder))
                FAIL("the object at %p moved, though an untyped word points to it",
                     (void *)target->address);
        }
        ((char **)holder->copy)[word] += distances[target->index];
    }
}

void follow_moves(void)
{
    static struct shadow *moved[MOST_SHADOWS];
    size_t count = 0;
    for (size_t i = 0; i < shadow_count; i++) {
        char *copy = shadows[i]->form == TYPED ? copy_made_of(shadows[i]->address) : NULL;
        distances[i] = copy ? copy - shadows[i]->address : 0;
        if (copy)
            moved[count++] = shadows[i];
    }
    for (size_t i = 0; i < shadow_count; i++)
        follow_links(shadows[i]);
    for (size_t i = 0; i < count; i++) {
        CHECK(moved[i]->movable && !moved[i]->permanent);
        shadow_unmap(moved[i]);
        moved[i]->address += distances[moved[i]->index];
    }
    for (size_t i = 0; i < count; i++)
        shadow_map(moved[i]);
    tally.moves += count;
}

/* Garbage has lost its links, but a pre-finalizer may still look at it. */
void accept_changes_to_garbage(void)
{
    for (size_t i = 0; i < shadow_count; i++) {
        if (shadows[i]->dead && shadows[i]->form == TYPED)
            memcpy(shadows[i]->copy, shadows[i]->address, shadows[i]->size);
    }
}

static struct lull_region_config pick_settings(void)
{
    return (struct lull_region_config){
        .pause_work = one_in(2) ? choose_scaled(1 << 16) : 0,
        .pause_time = one_in(8) ? choose(4) : 0,
        .mark_threshold = choose(101),
        .promotion_age = choose(5),
        .mixed_collections = choose(4),
        .stress = may_stress && one_in(2),
    };
}

static void start_regions(void)
{
    struct lull_region_config config = pick_settings();
    config.region_size = one_in(2) ? (size_t)2048 << choose(4) : 0;
    lull_status status;
    INTERRUPTIBLY(status = lull_regions_start(&config));
    started = status == LULL_OK;
    if (status == LULL_BAD_CONFIG)
        CHECK_ERROR(LULL_BAD_CONFIG); /* the pool is too small for that size */
    else if (!started)
        CHECK_ERROR(status);
}

OPERATION(start_or_set_regions, IN_THREAD, 4)
{
    struct lull_region_config config = pick_settings();
    if (started && one_in(4))
        CHECK_OK(lull_set_region_config(&config));
    else if (!started && model.regions)
        start_regions();
}

OPERATION(collect_young, IN_THREAD | IN_IDLE, 10)
{
    lull_status status = LULL_OK;
    if (started)
        INTERRUPTIBLY(status = lull_collect_young());
    CHECK_STATUS(status, started && model.inhibitions ? LULL_INHIBITED : LULL_OK);
    CHECK_ERROR(status);
}

OPERATION(look_at_a_region, IN_THREAD, 2)
{
    const struct shadow *object = started ? pick_object() : NULL;
    struct lull_region region;
    if (object && object->form == TYPED && lull_get_region(object->address, &region) == LULL_OK)
        CHECK(region.role != LULL_ROLE_FREE && region.live && region.live <= region.size);
    lull_take_error(); /* there may have been no room for that bank's tables */
}

static void configure(struct lull_config *config)
{
    (void)config;
    started = false;
    model.regions = tally.always_regions || one_in(4);
    may_stress = one_in(3);
}

static void finish(void)
{
    struct lull_region_stats stats;
    if (!started)
        return;
    CHECK_OK(lull_get_region_stats(&stats));
    tally.young_collections += stats.counters.young_collections;
    tally.mixed_collections += stats.counters.mixed_collections;
    tally.compactions += stats.counters.compactions;
    tally.abandoned += stats.counters.abandoned;
    tally.short_of_room += stats.counters.short_of_room;
}

FEATURE(.configure = configure, .finish = finish)
