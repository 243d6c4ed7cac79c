/* The other side of cpus_freeze_others. Any context. */
#ifndef KERNEL_SMP_FREEZE_H
#define KERNEL_SMP_FREEZE_H

#include <stdbool.h>

/* Does not return if another CPU has panicked. */
void freeze_if_asked(void);

/* True if the calling CPU has. */
bool others_are_frozen(void);

#endif
