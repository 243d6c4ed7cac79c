#include "units.h"
#include <lull/port.h>

unsigned long long lull_time_in_units(uint64_t ticks)
{
    uint32_t khz = lull_port_clock_khz();
    return khz ? lull_divide_long(lull_multiply_long(ticks, 1000), khz) : ticks;
}

const char *lull_time_unit(void)
{
    return lull_port_clock_khz() ? "us" : "ticks";
}

size_t lull_percent(uint64_t part, uint64_t whole)
{
    return whole ? (size_t)lull_divide_long(lull_multiply_long(part, 100), whole) : 0;
}
