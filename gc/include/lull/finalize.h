/* Code that runs when an object has become unreachable: once, and in no set order.
 *
 *     static const struct lull_type file_type = {LULL_LEAF(struct file), LULL_FINALIZER(on_close)};
 *
 * A *finalizer* is run later, by a thread that asks for it, outside every lock. It may do whatever
 * a thread may, except follow a pointer to another collected object, which may be gone by then.
 *
 * A *pre-finalizer* runs inside the collector, with the heap threads held off, before any of the
 * cycle's garbage is reclaimed. It may read any object but a foreign heap's. It must be brief, and
 * of Lull may only read, store, unroot, unpin, release a weak handle and remove a table entry.
 * The threads of other CPUs go on running.
 *
 * Neither may keep a dead object. LULL_STORE then stores NULL, rooting is refused, and both leave
 * LULL_RESURRECTED. Neither runs for an object that is permanent, or is freed by hand, unless a
 * handler's free is left to the collector: see lull_reserve_for_handlers. */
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

/* The same for one object of any kind, in place of what it had; NULL takes that away, and so does a
 * lull_realloc that moves it. Thread; costs one allocation. Fails as allocation and lull_free do.
 */
lull_status lull_set_prefinalizer(void *object, void (*run)(void *object));
lull_status lull_set_finalizer(void *object, void (*run)(void *object));

/* Whether a heap's queue holds anything; NULL is the default heap. Anywhere; constant time. */
bool lull_finalizers_due(const struct lull_heap *heap);

/* Runs up to `most` from that queue, frees each object afterwards, and returns how many it ran.
 * Thread. In a handler, or an idle hook that is no heap thread, it fails with LULL_WRONG_CONTEXT.
 */
size_t lull_run_finalizers(struct lull_heap *heap, size_t most);

#ifdef __cplusplus
}
#endif
#endif
