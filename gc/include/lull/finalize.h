/* Code that runs when an object has become unreachable: once, and in no set order.
 *
 *     static const struct lull_type file_type = {LULL_LEAF(struct file), LULL_FINALIZER(on_close)};
 *
 * A *finalizer* is run later, by a thread that asks for it, outside every lock. It may do whatever
 * a thread may, and may leave by longjmp.
 *
 * A *pre-finalizer* runs inside the collector, with the heap threads held off, before any of the
 * cycle's garbage is reclaimed. It must be brief, must return, and of Lull may only read, store,
 * unroot, unpin, release a weak handle and remove a table entry. The threads of other CPUs go on
 * running.
 *
 * Both find whole all that the object reaches, and may keep any of it. What they do not keep goes
 * in a later cycle. Weak references to it are NULL already. Neither runs for an object that is
 * permanent, or is freed by hand, unless a handler's free is left to the collector: see
 * lull_reserve_for_handlers.
 *
 * lull_finalizers_due never waits for Lull's lock; the other calls may. */
#ifndef LULL_FINALIZE_H
#define LULL_FINALIZE_H

#include <lull/heap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Members of a struct lull_type, in this order. Its objects cannot be arrays (LULL_BAD_SIZE), lie
 * inside others, or be made by a handler. */
#define LULL_PREFINALIZER(function) .prefinalizer = {function, lull_set_prefinalizer}
#define LULL_FINALIZER(function) .finalizer = {function, lull_set_finalizer}

/* The last member of a struct lull_type, and a promise: its finalizer follows no field, weak or
 * not, to another object, unless that is rooted, pinned or permanent; and neither function keeps
 * any dead object. What the object reaches then goes at once, and the object itself when its
 * finalizer returns. */
#define LULL_STRICT_FINALIZERS .strict_finalizers = true

/* A function for one object of any kind, in place of what it had; NULL takes that away.
 * Thread; costs one allocation. Fails as allocation and lull_free do.
 */
lull_status lull_set_prefinalizer(void *object, void (*run)(void *object));
lull_status lull_set_finalizer(void *object, void (*run)(void *object));

/* Whether a heap's queue holds anything; NULL is the default heap. Anywhere; constant time. */
bool lull_finalizers_due(const struct lull_heap *heap);

/* Runs up to `most` from that queue, and returns how many it ran. Two calls may nest, as when
 * the out-of-memory handler makes them and a finalizer allocates; a third runs none.
 * Thread. In a handler, or an idle hook that is no heap thread, it fails with LULL_WRONG_CONTEXT.
 */
size_t lull_run_finalizers(struct lull_heap *heap, size_t most);

#ifdef __cplusplus
}
#endif
#endif
