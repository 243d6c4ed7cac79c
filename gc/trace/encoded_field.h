/* Reading a word by its struct lull_encoding. */
#ifndef LULL_TRACE_ENCODED_FIELD_H
#define LULL_TRACE_ENCODED_FIELD_H

#include "../base/word.h"
#include <lull/encoded.h>

/* 0 if it is no reference. */
static inline word decoded(const struct lull_encoding *encoding, word value)
{
    bool refers = (value & encoding->tag_mask) == encoding->tag && value & encoding->mask;
    return refers ? ((value & encoding->mask) << encoding->shift) + encoding->offset : 0;
}

#endif
