/* Memory that is set aside, for code that must not collect. Both kinds serve the default heap.
 *
 * lull_footprint never waits for Lull's lock; the other calls may. */
#ifndef LULL_RESERVE_H
#define LULL_RESERVE_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The largest object that a handler's reserve is sure to serve while it lasts. */
#define LULL_HANDLER_MAX_SIZE 256

/* Keeps about `size` bytes ready for interrupt handlers, which may then allocate and free in
 * constant time. Idle time and threads' allocations refill it, and carry out the frees; if those
 * fall behind, the collector gets the objects instead. A handler that finds it empty gets NULL and
 * LULL_RESERVE_EMPTY. Thread, once; fails as allocation does, or with LULL_ALREADY_STARTED. */
lull_status lull_reserve_for_handlers(size_t size);

/* What an object of `size` bytes, of any kind, takes from a reservation. */
size_t lull_footprint(size_t size);

/* Between these two, the calling thread's allocations do no collector work, and succeed for as long
 * as their footprints, plus any extra alignment, add up to `size`. Past that they may fail, with
 * LULL_RESERVE_EMPTY. Sections do not nest. They may still wait for a pause on another CPU.
 * Attached thread; beginning costs and fails as an allocation of `size` does. Out of order, either
 * fails with LULL_UNBALANCED. */
lull_status lull_reservation_begin(size_t size);
lull_status lull_reservation_end(void);

#ifdef __cplusplus
}
#endif
#endif
