/* What the reports share with the statistics. */
#ifndef LULL_INSPECT_STATS_H
#define LULL_INSPECT_STATS_H

#include "../heap/free_list.h"

/* The length of a free block that is within an eighth of the longest. Needs the lock. */
size_t lull_longest_free(const struct free_lists *lists);

#endif
