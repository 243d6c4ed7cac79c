/* Calls that never collect, sweep or wait for Lull's lock, and never call lull_port_hold: for code
 * that holds a spin lock or has interrupts off. Each masks interrupts for up to a few thousand
 * instructions. Thread or handler; those for pages and for freeing also in idle time. */
#ifndef LULL_NOWAIT_H
#define LULL_NOWAIT_H

#include <lull.h>
#include <lull/thread.h>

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

/* Like lull_thread_detach, but on several CPUs Lull may go on reading the record and the stack for
 * a moment: until its lock is next taken, which idle time sees to. It then calls `release`, which
 * may be NULL. Leave both as they are until then; the collector may have them, and you may attach
 * the record again. `release` may run on any CPU, inside Lull, or before this call returns. So it
 * takes no lock that is held around this call, and calls nothing of Lull's but the two frees above.
 * If a thread detaches itself, it may still be on its stack by then. On one CPU, a caller that is
 * preempted in here by a thread that enters Lull waits for that thread, through lull_port_hold.
 * Idle or thread; while marking, linear in the stack in use. Fails with LULL_NOT_REGISTERED. */
lull_status lull_thread_detach_nowait(struct lull_thread *thread,
                                      void (*release)(struct lull_thread *thread));

/* Fills the stock now, and has idle time keep it at so many pages, and at about `size` bytes for
 * objects, up to 1 KiB. Without this call, a failure makes a small one. Thread; unlike the rest, it
 * may wait. Fails with LULL_NO_MEMORY if it could not fill it all. */
lull_status lull_stock(size_t size, size_t pages);

#ifdef __cplusplus
}
#endif
#endif
