/* Each form moves two young, movable objects out of a third, and into an old one. */
#include "../regions/stage.h"
#include "forms.h"

static void **destination(void)
{
    return (void **)holder(HUMONGOUS)[1].slot;
}

static void wrap_present(void)
{
    struct cell *wrapping = lull_new_array(&movable_cell_type, 2);
    struct cell *present = scene.guarded.token;
    store(&wrapping->slot[1], present);
    store(&wrapping->slot[2], present->slot[2]);
    store(&present->slot[2], NULL);
    store(&scene.guarded.token, wrapping);
}

__attribute__((noinline)) static void **take_wrapping(void)
{
    struct cell *wrapping = scene.guarded.token;
    store(&scene.guarded.token, NULL);
    return (void **)wrapping->slot;
}

#define PLAY(name)                                   \
    static void play_##name(void)                    \
    {                                                \
        form_##name(destination(), take_wrapping()); \
    }
WHOLE_FORMS(PLAY)

#define OPERATION(name) \
    {#name, play_##name, IN(RESTING) | WHEN(STRICT, IN(FIRST_ROUND)), .furnish = wrap_present},

static const struct operation forms[] = {WHOLE_FORMS(OPERATION){0}};
const struct operation *const repertoire[] = {forms, NULL};
