/* Links what the smallest useful program needs, so that the map file shows its size. */
#include <lull.h>

static void *region[1024];

int main(void)
{
    if (lull_init(region, sizeof(region), NULL) != LULL_OK)
        return 1;
    lull_free(lull_alloc(1));
    lull_free(lull_alloc_data(1));
    lull_idle(NULL, NULL);
    lull_collect();
    return 0;
}
