#include "units.h"
#include <lull/port.h>

/* Volatile, or the compiler may see what this is, and call libgcc after all. */
uint64_t lull_multiply_long(uint64_t value, uint32_t factor)
{
    volatile uint64_t product = 0;
    for (; factor; factor /= 2, value *= 2) {
        if (factor % 2)
            product += value;
    }
    return product;
}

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
