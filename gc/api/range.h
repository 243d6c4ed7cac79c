/* The checks on ranges of memory that a program hands over. */
#ifndef LULL_API_RANGE_H
#define LULL_API_RANGE_H

#include "../base/word.h"
#include <lull/status.h>

/* RAM may run to the very last address, but a bank's end needs one too. */
static inline size_t size_in_reach(const void *base, size_t size)
{
    return size - !((word)base + size);
}

static inline lull_status check_bank_range(const void *base, size_t size)
{
    if (!base || (word)base + size < (word)base)
        return LULL_BAD_RANGE;
    return (word)base % sizeof(word) ? LULL_MISALIGNED : LULL_OK;
}

#endif
