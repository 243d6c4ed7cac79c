/* A survey is a trace from scratch, breadth first, that shows its caller each link on the way.
 *
 * It needs no memory of its own. It marks in the black plane and queues in the mark stack, so both
 * must be free: the caller holds the lock, has stopped the world, and is not marking. */
#ifndef LULL_INSPECT_SURVEY_H
#define LULL_INSPECT_SURVEY_H

#include "walk.h"

enum {
    TRAIL_DEPTH = 6
};

/* How the survey reached an object. Depth counts from a root, or from an object that was revisited
 * after the queue overflowed. */
struct trail {
    granule object;
    word depth;
    granule landmark; /* its ancestor at TRAIL_DEPTH, if it is that deep */
} __attribute__((may_alias));

/* Put it first in a struct of your own, and fill in `follows` and `walk.sp`. */
struct survey {
    struct walk walk;
    bool (*follows)(struct survey *survey, const struct link *link); /* may see a link twice */
    bool stopped;                                                    /* by `follows` */

    struct trail trail; /* to the holder of the link being shown */

    bool seen_more;
    struct trail *queue; /* a ring */
    size_t capacity;
    size_t first;
    size_t queued;
    struct extent missed; /* bounds of the objects that overflowed it */
};

/* The first leaves what it has reached black, and the second whitens that again. */
void lull_survey(struct survey *survey);
void lull_survey_erase(void);

#endif
