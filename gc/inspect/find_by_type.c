/* Finds an object by the name of its type, as a starting point for lull_print_why. */
#include "../plan/incremental/world.h"
#include "../sync/context.h"
#include "../trace/barrier.h"
#include "walk.h"
#include <lull/report.h>

/* The rest of `text`, if it starts with `prefix`; or NULL. */
static const char *after_prefix(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++) {
        if (*text != *prefix)
            return NULL;
    }
    return text;
}

static bool is_same_text(const char *a, const char *b)
{
    return a && (a = after_prefix(a, b)) && !*a;
}

static bool is_called(const struct object *object, const char *name)
{
    const char *full = lull_walk_type_name(object);
    return is_same_text(full, name) || is_same_text(after_prefix(full, "struct "), name);
}

void *lull_find_by_type(const char *name)
{
    if (!name)
        return fail(LULL_BAD_ARGUMENT);
    if (lull_check_thread() != LULL_OK)
        return NULL;
    void *found = NULL;
    lull_lock();
    lull_world_stop();
    struct object object;
    for (walk_rewind(&object); !found && lull_walk_next(&object);) {
        if (!lull_walk_is_garbage(&object) && is_called(&object, name))
            found = as_address(address_of(object.start));
    }
    lull_shade((word)found); /* it may have been garbage, and the stack scanned already */
    lull_world_resume();
    lull_unlock();
    return found;
}
