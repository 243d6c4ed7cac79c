/* Hands the board's RAM to Lull. */
#ifndef KERNEL_MEMORY_H
#define KERNEL_MEMORY_H

#include <hal/board.h>
#include <lull.h>

/* The largest bank, aligned as Lull wants it. */
struct board_bank memory_largest_bank(void);

/* Starts Lull, unless boot code has, and adds banks until it has `limit` bytes. */
void memory_start(size_t limit);

/* Collects at a stackless point, so that no stale word of the caller's keeps anything alive. Nor
 * does a real one: the caller must have rooted what it needs. */
void memory_collect_exactly(void);

/* For what the kernel cannot do without: these panic with the cause. */
void *must_exist(void *object, const char *what);
void must_succeed(lull_status status, const char *what);

#endif
