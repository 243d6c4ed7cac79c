/* What Lull keeps of a small pool for itself, and the least pool that it can work in. */
#include <lull/stats.h>
#include <stdint.h>
#include <stdio.h>

enum {
    POOL_BYTES = 16 << 10,
    STEP = 8
};

static _Alignas(STEP) char pool[POOL_BYTES];

/* A pool works if it serves more than its size in small objects, which takes a collection. */
static bool works(size_t size)
{
    if (lull_init(pool, size, NULL) != LULL_OK)
        return false;
    size_t served = 0;
    while (served <= size && lull_alloc(sizeof(void *)))
        served += sizeof(void *);
    lull_shutdown();
    return served > size;
}

int main(void)
{
    size_t least = STEP;
    while (least < POOL_BYTES && !works(least))
        least += STEP;

    struct lull_stats stats;
    const bool ok = works(POOL_BYTES) && lull_init(pool, POOL_BYTES, NULL) == LULL_OK &&
                    lull_get_stats(&stats) == LULL_OK;
    printf("1..1\n%sok 1 a pool of 16 KiB works\n", ok ? "" : "not ");
    if (ok)
        printf("# figure least-pool %zu\n# figure overhead %zu\n# figure total %zu\n", least,
               stats.overhead, stats.total);
    return !ok;
}
