/* Times and shares as a reader wants them. */
#ifndef LULL_INSPECT_UNITS_H
#define LULL_INSPECT_UNITS_H

#include "../base/word.h"

/* A time by lull_port_clock in microseconds, and "us"; unchanged, and "ticks", if the port does not
 * say how fast its clock runs. */
unsigned long long lull_time_in_units(uint64_t ticks);
const char *lull_time_unit(void);

/* `part` in hundredths of `whole`, rounded down; 0 if there is no whole. */
size_t lull_percent(uint64_t part, uint64_t whole);

#endif
