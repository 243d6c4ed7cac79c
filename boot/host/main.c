/* What `make run TARGET=host` runs: the self-test, on lent RAM and then on the live heap. */
#include <lull/selftest.h>
#include <stdio.h>

static void *ram[(1 << 20) / sizeof(void *)];

int main(void)
{
    lull_status status = lull_selftest(ram, sizeof(ram), NULL);
    if (status == LULL_OK)
        status = lull_init(ram, sizeof(ram), NULL);
    if (status == LULL_OK)
        status = lull_selftest(NULL, 0, NULL);
    if (status != LULL_OK)
        fprintf(stderr, "run failed: %s\n", lull_status_name(status));
    return status != LULL_OK;
}
