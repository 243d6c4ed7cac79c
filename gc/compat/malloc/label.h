/* A block's size and caller, under LULL_REPORT_LEAKS. The label lies at the block's end, so that
 * the block starts where the object does, and is as aligned. */
#ifndef LULL_COMPAT_MALLOC_LABEL_H
#define LULL_COMPAT_MALLOC_LABEL_H

#include "../../base/word.h"

struct label {
    any_word size;
    any_word caller;
    any_word check; /* tells a block from an object that lull_alloc made */
};

/* `usable` is at least the size of a label. */
static inline struct label *label_of(const void *block, size_t usable)
{
    return (struct label *)((word)block + round_down(usable, sizeof(word)) - sizeof(struct label));
}

static inline word label_check(const struct label *label)
{
    return ~(label->size ^ label->caller);
}

#endif
