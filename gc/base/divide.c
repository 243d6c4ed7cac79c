#include "word.h"

word lull_divide(word dividend, word divisor)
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
