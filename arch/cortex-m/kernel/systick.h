/* The core's own timer, which calls kernel_tick. */
#ifndef CORTEX_M_SYSTICK_H
#define CORTEX_M_SYSTICK_H

#include <stdint.h>

/* Ticks every `cycles` of the CPU's clock, from 2 to 2^24. A second call sets a new period. */
void systick_start(uint32_t cycles);

/* Cycles since the last tick fell due. In its handler, that is how long it had to wait, if it
 * waited for less than a period. */
uint32_t systick_elapsed(void);

#endif
