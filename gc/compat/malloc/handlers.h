/* malloc and free in interrupt handlers.
 *
 * On one CPU a handler takes the lock itself. It is always free, as in a program with this layer
 * the lock masks interrupts, unless that promises LULL_HANDLERS_CALL_NO_MALLOC. On several,
 * handlers have a reserve. A free that cannot have the lock waits in a list. */
#ifndef LULL_COMPAT_MALLOC_HANDLERS_H
#define LULL_COMPAT_MALLOC_HANDLERS_H

#include "../../base/hooks.h"

/* Runs `body` with the lock held, from any context; false if the lock cannot be had. */
bool lull_malloc_with_lock(void (*body)(void *arg), void *arg);

/* For each of a thread's calls. Without the lock. */
void lull_malloc_provide_for_handlers(void);

/* Frees now if it can, and else soon. Anywhere. */
void lull_malloc_free_soon(void *block);

/* HOOK_ALLOCATE_IN_HANDLER. */
bool lull_malloc_serve_handler(struct extension *self, void *request);

/* HOOK_IDLE: a program whose threads never allocate must still collect. */
bool lull_malloc_relieve_handlers(struct extension *self, void *run);

/* Forgets what belonged to an earlier heap. Needs the lock. */
void lull_malloc_reset_handlers(void);

#endif
