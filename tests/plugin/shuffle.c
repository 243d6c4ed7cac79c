/* A strict program with no LULL_STORE. It trades old objects between holders while it allocates,
 * and then looks whether any has gone. */
#include "trade.h"

#include <lull/stats.h>
#include <stdio.h>

enum {
    HOLDERS = 500
};

static void **holders[HOLDERS];

int main(void)
{
    static void *ram[1 << 14];
#ifdef LULL_SMALL
    const struct lull_config *config = NULL;
#else
    const struct lull_config *config = &(struct lull_config){.strict = true, .cpu_share = 100};
#endif
    if (lull_init(ram, sizeof ram, config) != LULL_OK)
        return 2;
    for (size_t i = 0; i < HOLDERS; i++) {
        holders[i] = lull_alloc(3 * sizeof(void *));
        size_t *item = holders[i][1] = lull_alloc_data(sizeof *item);
        *item = i + 1;
    }
    for (size_t i = 0; i < 30000; i++) {
        trade(holders[i * 7 % HOLDERS] + 1, holders[i * 211 % HOLDERS] + 1);
        *(size_t *)lull_alloc_data(sizeof(size_t)) = 0;
    }

    size_t lost = 0;
    for (size_t i = 0; i < HOLDERS; i++)
        lost += !lull_base(holders[i][1]) || *(size_t *)holders[i][1] - 1 >= HOLDERS;
    printf("%zu lost\n", lost);
    return lost != 0;
}
