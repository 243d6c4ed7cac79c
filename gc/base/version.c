#include <lull/version.h>

const char *lull_version(void)
{
    return LULL_VERSION;
}
