/* This plan scans everything while the world stands still, so code without the barrier needs no
 * watching. */
#include <lull/internal/library.h>

void lull_lend(const void *start, size_t size)
{
    (void)start;
    (void)size;
}

void lull_lend_for_good(const void *start, size_t size) __attribute__((alias("lull_lend")));

void lull_adopt(const void *block)
{
    (void)block;
}

void lull_last_pause(void)
{
}
