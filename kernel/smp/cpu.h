/* What the files in this folder share. */
#ifndef KERNEL_SMP_CPU_H
#define KERNEL_SMP_CPU_H

#include "../placement.h"

/* Of the calling CPU, with interrupts masked. */
_Noreturn void power_down(void);

/* Changes a CPU's state, and moves threads to suit. */
void cpu_set_state(unsigned number, enum cpu_state state);

#endif
