/* The marker, and the two kinds of roots. All of these need the lock. */
#ifndef LULL_PLAN_SMALL_MARK_H
#define LULL_PLAN_SMALL_MARK_H

#include "heap.h"

/* Marks the object around `address`, if there is one. */
void lull_small_mark(struct small_heap *heap, word address);

/* Marks what the aligned words of a range point to, leaving the pool out if it begins in there.
 * Returns where it stopped, which is past `end` if the pool reaches that far. */
word lull_small_scan(struct small_heap *heap, word start, word end);

/* Scans grey objects until there are none. */
void lull_small_drain(struct small_heap *heap);

void lull_small_scan_ranges(struct small_heap *heap);

/* `sp` is the caller's, with its registers above it. Fails with LULL_BAD_STACK. */
lull_status lull_small_scan_mutators(struct small_heap *heap, const struct lull_thread *caller,
                                     const void *sp);

#endif
