/* Calls that never collect, sweep or wait for Lull's lock, and never call lull_port_hold: for code
 * that holds a spin lock or has interrupts off. Each masks interrupts for up to a few thousand
 * instructions. Thread or handler; those for pages and for freeing also in idle time. */
#ifndef LULL_NOWAIT_H
#define LULL_NOWAIT_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Like lull_alloc, lull_alloc_data and lull_alloc_pages for one page. They take what is free now if
 * the lock is, and otherwise draw on a stock. They fail with LULL_RESERVE_EMPTY, and then have idle
 * time restock, and collect if that is what it takes. */
void *lull_alloc_nowait(size_t size);
void *lull_alloc_data_nowait(size_t size);
void *lull_alloc_page_nowait(void);

/* Like lull_free and lull_free_pages, but the free may be left for later, and a mistake unreported.
 * Weak references may give the object until then. One that is typed may instead be left to the
 * collector, which runs its finalizer; so may any other, until one of these calls has had the lock.
 * In a process, a signal's handler that has interrupted Lull must not free pages or an
 * uncollectable object: that may panic. */
void lull_free_nowait(void *address);
void lull_free_pages_nowait(void *pages, size_t count);

/* Fills the stock now, and has idle time keep it at so many pages, and at about `size` bytes for
 * objects, up to 1 KiB. Without this call, a failure makes a small one. Thread.
 * Fails with LULL_NO_MEMORY if it could not fill it all. */
lull_status lull_stock(size_t size, size_t pages);

#ifdef __cplusplus
}
#endif
#endif
