/* What differs between Cortex-M machines, beside the console and the linker script. */
#ifndef BOOT_CORTEX_M_MACHINE_H
#define BOOT_CORTEX_M_MACHINE_H

#include <hal/board.h>

extern const uint32_t machine_hz;

/* RAM beyond the one bank that the linker script knows; its size may be 0. */
extern const struct board_bank machine_extra_ram;

/* Starts the console and the cycle counter. */
void machine_start(void);

/* Counts up at machine_hz, and wraps. Call it masked. */
uint32_t machine_cycles(void);

#endif
