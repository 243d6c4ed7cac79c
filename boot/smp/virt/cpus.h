/* The other CPUs of a `virt` machine. */
#ifndef BOOT_SMP_VIRT_CPUS_H
#define BOOT_SMP_VIRT_CPUS_H

#include "../../devicetree/tree.h"

#include <hal/smp.h>

/* What the firmware calls each CPU: its affinity on Arm, and its hart on RISC-V. */
extern uintptr_t virt_cpu_ids[MAX_CPUS];

/* Fills that in, with the caller first. The tree has been checked already. */
void virt_list_cpus(struct dt_tree *tree, const void *blob, uintptr_t own_id);

/* Sleeps until the timer's deadline, or some time before. Each CPU's folder supplies it, and calls
 * it through virt_relax. Interrupts are masked. */
void virt_await_timer(void);
void virt_relax(unsigned turns);

#endif
