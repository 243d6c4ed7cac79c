#include "hooks.h"

bool lull_call_hooks(enum hook hook, void *event)
{
    return walk_list(false, hook, event);
}

/* The list of all is that of HOT_HOOKS. */
static void join_list(struct extension *extension, enum hook hook)
{
    const bool hot = hook < HOT_HOOKS;
    struct extension *SHARED *link =
        hot ? &lull_extensions.first_for[hook] : &lull_extensions.first;
    while (*link && (*link)->ops->rank <= extension->ops->rank)
        link = hot ? &(*link)->next_for[hook] : &(*link)->next;
    *(hot ? &extension->next_for[hook] : &extension->next) = *link;
    compiler_fence(); /* handlers read the lists */
    *link = extension;
}

void lull_hooks_add(struct extension *extension)
{
    join_list(extension, HOT_HOOKS);
    for (enum hook hook = 0; hook < HOT_HOOKS; hook++) {
        if (extension->ops->on[hook])
            join_list(extension, hook);
    }
}
