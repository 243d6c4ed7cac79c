/* The sweep's scene for regions. Objects move, so each is known by its stamp and not by its
 * address: the check follows every pointer from the roots, and must meet just those that should be
 * alive. */
#ifndef TESTS_PREEMPT_REGIONS_STAGE_H
#define TESTS_PREEMPT_REGIONS_STAGE_H

#include "../cast.h"
#include <lull/regions.h>

/* The first four hold the others, and lie in `scene.guarded.place`. */
enum actor {
    OLD_FIXED,
    OLD_MOVABLE,
    HUMONGOUS,
    YOUNG_FIXED,
    HOLDERS,
    FIXED_TOKEN = HOLDERS,               /* one for each fixed holder, and one for a root slot */
    PLAIN_TOKEN = FIXED_TOKEN + HOLDERS, /* it lies in plain memory */
    PRESENT,                             /* movable, like all that follow; in `guarded.token` */
    CHILD_OF_PRESENT,
    DISPENSABLE, /* a handler may overwrite the one pointer to it */
    PRODUCT,
    STRANGER
};

enum {
    HUMONGOUS_CELLS = 1100 / sizeof(struct cell)
};

extern const struct lull_type movable_cell_type;

/* Stamps a new object, and expects it to be alive from now on. */
struct cell *cast_as(enum actor actor, void *object);
void write_out(enum actor actor);

static inline struct cell *holder(enum actor actor)
{
    return scene.guarded.place[actor];
}

/* Where a fixed token starts: in the last card that a collection scans. */
static inline struct cell *volatile *home_of_fixed(size_t token)
{
    return &holder(HUMONGOUS)[HUMONGOUS_CELLS - 1 - token].slot[0];
}

void set_stress(bool stress);

#endif
