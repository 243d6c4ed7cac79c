#include <lull/regions.h>

const char *lull_role_name(enum lull_role role)
{
    static const char *const names[LULL_ROLES] = {
        [LULL_ROLE_FREE] = "free",           [LULL_ROLE_EDEN] = "eden",
        [LULL_ROLE_SURVIVOR] = "survivor",   [LULL_ROLE_OLD] = "old",
        [LULL_ROLE_HUMONGOUS] = "humongous", [LULL_ROLE_UNMANAGED] = "unmanaged",
    };
    return (size_t)role < LULL_ROLES ? names[role] : "unknown";
}
