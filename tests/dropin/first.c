/* A user's first program in a Linux process. */
#include <lull.h>
#include <lull/selftest.h>
#include <stdio.h>

int main(void)
{
    static void *ram[1 << 14];
    if (lull_selftest(ram, sizeof ram, NULL) != LULL_OK)
        return 1;
    printf("Lull %s, headers %d.%d.%d\n", lull_version(), LULL_VERSION_MAJOR, LULL_VERSION_MINOR,
           LULL_VERSION_PATCH);
    return 0;
}
