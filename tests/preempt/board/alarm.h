/* The board's timer, as a one-shot that counts instructions. */
#ifndef TESTS_PREEMPT_ALARM_H
#define TESTS_PREEMPT_ALARM_H

#include <stdint.h>

/* Under `-icount shift=10`. Every timer here counts several times in that time. */
#define INSTRUCTION_NS 1024

/* Raises kernel_tick once that many nanoseconds have passed, and perhaps again until stopped. */
void alarm_start(uint32_t ns);
void alarm_stop(void);

#endif
