/* Stopping the world. On one CPU the lock has done that already. All of it needs the lock, outside
 * any callback. */
#ifndef LULL_PLAN_INCREMENTAL_WORLD_H
#define LULL_PLAN_INCREMENTAL_WORLD_H

#include "../../sync/sync.h"

#ifdef LULL_SMP

/* Between these two no mutator runs on any CPU, all contexts can be read, and the default heap has
 * no buffers. They nest. */
void lull_world_stop(void);
void lull_world_resume(void);

/* LULL_HOLD_HANDLERS on every CPU, while the world is stopped. */
void lull_world_hold_handlers(void);
void lull_world_release_handlers(void);

/* shut_handlers_out on every CPU, likewise; and whether an interrupt waits on any meanwhile. */
word lull_world_mask(void);
void lull_world_unmask(word saved);
bool lull_world_is_interrupted(void);

/* Waits until every other CPU has seen what was stored so far, and has left any handler or section
 * with migration disabled that it was in. */
void lull_world_synchronize(void);

#else

#define lull_world_stop() ASSERT_LOCKED()
#define lull_world_resume() ASSERT_LOCKED()
#define lull_world_hold_handlers() lull_port_hold(LULL_HOLD_HANDLERS)
#define lull_world_release_handlers() lull_port_release(LULL_HOLD_HANDLERS)
#define lull_world_mask shut_handlers_out
#define lull_world_unmask let_handlers_in
#define lull_world_is_interrupted lull_port_interrupt_pending
#define lull_world_synchronize() ASSERT_LOCKED()

#endif

#endif
