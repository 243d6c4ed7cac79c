/* Each CPU has a thread that runs when no other can: it collects garbage, and then halts. */
#ifndef KERNEL_IDLE_H
#define KERNEL_IDLE_H

void idle_start(void);

#endif
