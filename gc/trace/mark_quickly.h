/* The mark loop of a build for speed. It takes the commonest candidates, and hands back the rest.
 */
#ifndef LULL_TRACE_MARK_QUICKLY_H
#define LULL_TRACE_MARK_QUICKLY_H

#include "marker.h"

#ifndef LULL_CPU_PREFETCH_DEPTH
#define LULL_CPU_PREFETCH_DEPTH 1
#endif

enum {
    QUEUE_LENGTH = LULL_CPU_PREFETCH_DEPTH
};

/* Candidates that are far from the last wait here while their memory is fetched. Each keeps its
 * place on the stack meanwhile, so that it can go back there when time is up. */
struct fetch_queue {
    size_t in;
    size_t out;
    word candidates[QUEUE_LENGTH];
};

/* Marks until a candidate needs the general path, and returns that. At the end of the stack or of
 * the budget it returns 0, with the queue empty. `last` is where marking has just been. */
word lull_mark_quickly(struct marker *marker, struct fetch_queue *queue, word last, size_t budget);

#endif
