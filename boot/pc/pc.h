/* What every way of booting a PC has in common. */
#ifndef BOOT_PC_H
#define BOOT_PC_H

#include <stdint.h>

void serial_start(void);

/* Takes the CPU and the interrupt controllers over from the firmware, and runs the kernel.
 * `physical_memory` is where physical address 0 is mapped. */
_Noreturn void pc_run_kernel(uintptr_t physical_memory);

#endif
