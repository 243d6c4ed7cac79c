/* A survey is a mark from scratch, breadth first, that shows its caller each link on the way.
 *
 * It needs no memory of its own. It notes what it has seen in the black plane and queues it in the
 * mark stack, so both must be free: the caller holds the lock, has stopped the other CPUs, and is
 * not marking. */
#ifndef LULL_INSPECT_SURVEY_H
#define LULL_INSPECT_SURVEY_H

#include "walk.h"

enum {
    TRAIL_DEPTH = 6
};

/* How the survey came to an object. It starts at a root, or at an object that it has come back to
 * after the queue was full; that has depth 0. */
struct trail {
    granule object;
    word depth;
    granule landmark; /* the object on the way that has TRAIL_DEPTH, if this is no shallower */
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
    struct extent missed; /* around the objects that found it full */
};

/* Leaves what it has seen black. */
void lull_survey(struct survey *survey);
void lull_survey_erase(void);

#endif
