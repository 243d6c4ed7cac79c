/* Collecting with no scheduler: a boot loader calls lull_idle wherever it would wait. */
#include "uefi.h"

#include <lull/stats.h>

#define HEAPS_OF_GARBAGE 4

struct keepsake *keepsakes;

void make_keepsakes(void)
{
    for (unsigned number = 1; number <= KEEPSAKES; number++) {
        boot_must_exist(lull_alloc(HEAPS_OF_GARBAGE * BOOT_HEAP_SIZE / KEEPSAKES));
        lull_idle(NULL, NULL);

        struct lull_stats stats;
        lull_get_stats(&stats);
        struct keepsake *keepsake = boot_must_exist(lull_alloc(sizeof(*keepsake)));
        *keepsake = (struct keepsake){keepsakes, number, stats.counters.cycles};
        keepsakes = keepsake;
    }
}
