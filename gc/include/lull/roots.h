/* Memory outside the heap that holds pointers into it.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_ROOTS_H
#define LULL_ROOTS_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Plain memory, such as a data section: every aligned word is scanned, and may be written with `=`.
 * Banks and attached stacks that lie wholly inside it are left out. Thread, or else it panics;
 * costs one allocation.
 * Fails with LULL_BAD_RANGE. */
lull_status lull_add_root_range(const void *start, size_t size);

/* Pointers side by side. Under LULL_FIELDS_USE_THE_BARRIER they are scanned once in a cycle, not in
 * every round. Thread, or else it panics; costs one allocation. Fails with LULL_BAD_RANGE or
 * _MISALIGNED. */
lull_status lull_add_root_slots(const void *slots, size_t count);

/* Removes the range or slots most recently added at `start`, which Lull then never reads again.
 * Thread; linear in the number of roots. Fails with LULL_NOT_REGISTERED. */
lull_status lull_remove_roots(const void *start);

/* Leaves this memory out of all plain ranges and static data, until lull_shutdown: for numbers that
 * look like addresses, or a large buffer. Thread; costs one allocation, and a step in each stretch
 * of a scan. Fails with LULL_BAD_RANGE. */
lull_status lull_exclude_roots(const void *start, size_t size);

#ifdef __cplusplus
}
#endif
#endif
