/* The file that a build may forget. */
#include "trade.h"

void trade(void **one, void **other)
{
    void *first = *one;
    *one = *other;
    *other = first;
}
