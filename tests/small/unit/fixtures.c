/* The shared fixtures make their lists of typed nodes. Here those are plain. */
#include "../../unit/unit.h"

void *lull_new(const struct lull_type *type)
{
    return lull_alloc(type->size);
}
