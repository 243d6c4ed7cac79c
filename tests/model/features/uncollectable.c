/* Uncollectable objects. Only the model knows where they are, and the plain ones are roots. */
#include "../model.h"

enum {
    OBJECTS = 4
};

static struct shadow *objects[OBJECTS];
static bool in_use;

static void keep(struct shadow **place, struct shadow *object)
{
    *place = object;
    if (object && has_places(object))
        share_root(object);
}

static struct shadow *withdraw(struct shadow **place)
{
    struct shadow *object = *place;
    *place = NULL;
    if (has_places(object))
        unshare_root(object);
    return object;
}

static void make(struct shadow **place)
{
    struct order order = {one_in(4) ? DATA : PLAIN, pick_size(), .uncollectable = true};
    struct shadow *object = allocate_as(&order);
    if (object && has_places(object) && model.stack && !model.stackless) {
        struct place source = pick_place();
        store(place_in(object), target_of(source));
        store(source, NULL);
    }
    keep(place, object);
    tally.paths[UNCOLLECTABLE_MADE] += object != NULL;
}

static void end(struct shadow *object)
{
    void *address = object->address;
    object->uncollectable = false;
    if (sim.in_handler || one_in(4))
        free_without_waiting(object);
    else
        FREEING(object, lull_free(address));
    CHECK_ERROR(LULL_OK);
}

OPERATION(make_or_end_an_uncollectable, IN_THREAD | IN_IDLE, 10)
{
    struct shadow **place = &objects[choose(OBJECTS)];
    if (!*place && in_use)
        make(place);
    else if (*place && one_in(4))
        end(withdraw(place));
}

OPERATION(end_an_uncollectable_in_a_handler, IN_HANDLER, 2)
{
    struct shadow **place = &objects[choose(OBJECTS)];
    if (*place)
        end(withdraw(place));
}

OPERATION(resize_an_uncollectable, IN_THREAD, 4)
{
    struct shadow **place = &objects[choose(OBJECTS)];
    if (*place)
        keep(place, resize(withdraw(place)));
}

static void start(void)
{
    in_use = one_in(3);
}

static void finish(void)
{
    for (size_t i = 0; i < OBJECTS; i++) {
        if (objects[i])
            end(withdraw(&objects[i]));
    }
}

FEATURE(.start = start, .finish = finish)
