/* Under `-icount shift=0` the time-stamp counter counts instructions. */
#ifndef LATENCY_COUNTER_H
#define LATENCY_COUNTER_H

#include <x86_64/kernel/io.h>

#define COUNTS_PER_5_INSTRUCTIONS 5
#define counter_read() ((uint32_t)time_stamp())

#endif
