#include "hooks.h"

bool lull_call_hooks(enum hook hook, void *event)
{
    return walk_list(false, hook, event);
}
