/* Under `-icount shift=7` an instruction lasts 128 ns, and the MPS2's timer counts every 40 ns. */
#ifndef LATENCY_COUNTER_H
#define LATENCY_COUNTER_H

#include "../../../../boot/cortex-m/machine.h"

#define COUNTS_PER_5_INSTRUCTIONS 16
#define counter_read() machine_cycles()

#endif
