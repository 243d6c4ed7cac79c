#include <lull/regions.h>

const char *lull_role_name(enum lull_role role)
{
    static const char *const names[LULL_ROLES] = {
        [LULL_FREE] = "free", [LULL_EDEN] = "eden",           [LULL_SURVIVOR] = "survivor",
        [LULL_OLD] = "old",   [LULL_HUMONGOUS] = "humongous", [LULL_UNMANAGED] = "unmanaged",
    };
    return (size_t)role < LULL_ROLES ? names[role] : "unknown";
}
