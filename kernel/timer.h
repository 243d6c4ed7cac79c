/* One-shot timers. A timer that is pending stays alive; any other is collected like any object. */
#ifndef KERNEL_TIMER_H
#define KERNEL_TIMER_H

#include <stdint.h>

#define TICKS_PER_SECOND 1000

struct timer;

/* Wraps round. */
extern volatile uint32_t timer_ticks;

void timers_start(void);

/* Counts a tick and fires the timers that are due. From the timer's handler, under the lock. */
void timers_tick(void);

/* `fire(arg)` will run in the handler, and must store pointers with the barrier. The timer keeps
 * `arg` alive. From a heap thread; NULL if memory ran out. */
struct timer *timer_create(void (*fire)(void *arg), void *arg);

/* Makes it fire after that many ticks (0 counts as 1), in place of any earlier setting; or never.
 * Thread or handler. */
void timer_start(struct timer *timer, uint32_t ticks);
void timer_cancel(struct timer *timer);

#endif
