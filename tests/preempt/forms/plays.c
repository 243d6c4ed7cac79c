/* Each form moves the gift and its child out of a white object that dies, and into one that the
 * marker may have passed, or that is permanent. */
#include "../cast.h"
#include "forms.h"

/* No adversary writes there. The stamp of the last cell lies among those words. */
static void **destination(void)
{
    return (void **)scene.guarded.place[scene.mode == SEALED ? LONG_TYPED : LONG_PLAIN][1].slot;
}

static void wrap_gift(void)
{
    void **wrapping = lull_alloc(sizeof(struct block));
    struct cell *gift = *home_of(GIFT);
    wrapping[1] = gift;
    wrapping[2] = gift->slot[2];
    wrapping[3] = destination()[3];
    gift->slot[2] = NULL;
    *home_of(GIFT) = (struct cell *)wrapping;
}

/* With no barrier, and so with no stale copy on the stack. */
__attribute__((noinline)) static void **take_wrapping(void)
{
    void **wrapping = (void **)*home_of(GIFT);
    *home_of(GIFT) = NULL;
    return wrapping;
}

static void check_copy(void)
{
    expect(is_stamped(lull_base(destination()[1]), GIFT, 1) &&
               is_stamped(lull_base(destination()[2]), CHILD_OF_GIFT, 1),
           "the pointers have not arrived");
}

#define PLAY(name)                                   \
    static void play_##name(void)                    \
    {                                                \
        form_##name(destination(), take_wrapping()); \
    }
WHOLE_FORMS(PLAY)
PIECEWISE_FORMS(PLAY)

static void bytes_into_statics(void)
{
    form_volatile_bytes((void **)&scene.guarded.token, take_wrapping());
}

#define MARKING (IN(FIRST_ROUND) | IN(SECOND_ROUND))
#define OPERATION(name)                                                                   \
    {#name, play_##name, WHEN(STRICT, IN(RESTING) | MARKING) | WHEN(SEALED, IN(RESTING)), \
     .furnish = wrap_gift, .check = check_copy},

static const struct operation forms[] = {
    WHOLE_FORMS(OPERATION) PIECEWISE_FORMS(OPERATION){"bytes_into_statics", bytes_into_statics,
                                                      WHEN(STRICT, MARKING), .furnish = wrap_gift},
    {0},
};
const struct operation *const repertoire[] = {forms, NULL};
