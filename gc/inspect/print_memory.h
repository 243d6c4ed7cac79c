/* The parts of the statistics that the out-of-memory report repeats. */
#ifndef LULL_INSPECT_PRINT_MEMORY_H
#define LULL_INSPECT_PRINT_MEMORY_H

#include <lull/sink.h>
#include <lull/stats.h>

void lull_print_memory(const struct lull_sink *sink, const struct lull_stats *stats);

/* Nothing, unless regions are on. */
void lull_print_regions(const struct lull_sink *sink);

#endif
