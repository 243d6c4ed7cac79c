/* Objects that the collector cannot see a pointer to. */
#include "check.h"
#include <lull.h>

enum {
    SCRUB_WORDS = 64
};

NOINLINE bool lull_hidden_is_alive(word hidden)
{
    return lull_base((void *)~hidden) != NULL;
}

NOINLINE READS_ANYTHING void lull_scrub_stack(void)
{
    volatile word below[SCRUB_WORDS];
    for (size_t i = 0; i < SCRUB_WORDS; i++)
        below[i] = 0;
    (void)below;
}
