/* The time-stamp counter counts the instructions of both CPUs. This counts those of CPU 0. */
#ifndef LATENCY_COUNTER_H
#define LATENCY_COUNTER_H

#include <x86_64/kernel/io.h>

#define COUNTS_PER_5_INSTRUCTIONS 5

/* A call, in assembly, so that every reading costs the same. */
uint32_t counter_read(void);

#endif
