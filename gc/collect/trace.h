/* Scanning typed objects by their layouts. */
#ifndef LULL_COLLECT_TRACE_H
#define LULL_COLLECT_TRACE_H

#include "marker.h"

/* The marker's `trace`. */
bool lull_trace(struct marker *marker, granule start, granule end, struct progress *progress,
                size_t most);

#endif
