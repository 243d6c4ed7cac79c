/* What QEMU's `virt` machines share: a device tree, a cycle counter, and a timer that counts up and
 * interrupts at a deadline. */
#ifndef VIRT_H
#define VIRT_H

#include "../devicetree/machine.h"
#include <stdbool.h>

/* From linker/virt.ld. */
extern char image_start[], image_end[];

/* Finds the banks below `reach` and the command line, or stops the boot and names the fault. */
const struct dt_machine *virt_read_tree(const void *tree, uint64_t reach);

/* For an MMU, before the banks are used. The first leaves only whole pages in `mappable`, and cuts
 * the banks to fit. The second takes a page out of them. */
void virt_keep_to_pages(uint64_t page_size);
void *virt_take_page(uint64_t page_size);

/* Each CPU's folder supplies the rest. Its entry code calls virt_main with a stack, zeroed static
 * data and working fault vectors. */
_Noreturn void virt_main(const void *tree);

uint32_t timer_hz(void);
uint64_t timer_now(void);
void timer_set_deadline(uint64_t when);
void timer_unmask(void);

/* Call from the timer's handler, before kernel_tick. */
void virt_schedule_tick(void);

/* The rest is for several CPUs. Each has a tick of its own, whose deadline is 0 while it is off. */
uint64_t virt_tick_deadline(void);

/* virt_main calls the first, and the entry code of each later CPU the second. */
void virt_find_cpus(const void *blob);
_Noreturn void virt_cpu_main(void);

#endif
