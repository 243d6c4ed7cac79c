/* What some CPUs have no instruction for, and would take from libgcc. */
#include "word.h"

word lull_divide_by_shifts(word dividend, word divisor)
{
    word quotient = 0;
    if (dividend < divisor)
        return 0;
    for (unsigned shift = highest_bit(dividend) - highest_bit(divisor) + 1; shift--;) {
        quotient *= 2;
        if (dividend >> shift >= divisor) {
            dividend -= divisor << shift;
            quotient++;
        }
    }
    return quotient;
}

/* Shifts only by constants: a 32-bit CPU would need libgcc for any other. */
uint64_t lull_divide_long(uint64_t dividend, uint64_t divisor)
{
    uint64_t rest = 0;
    for (unsigned step = 0; step < 64; step++) {
        rest = rest << 1 | dividend >> 63;
        dividend <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            dividend |= 1;
        }
    }
    return dividend;
}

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
