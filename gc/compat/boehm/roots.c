/* The ranges of roots that the program adds. */
#include "../../trace/roots.h"
#include "boehm.h"
#include <lull/roots.h>

static bool is_unclaimed(const struct root *root, word start, word end)
{
    return root->allocated && !root->barriered && !root->by_gc_h && root->start == start &&
           root->end == end;
}

/* The caller cannot be told, and going on without a root would free live objects. */
void GC_add_roots(void *start, void *end)
{
    GC_init();
    if ((word)end <= (word)start)
        return;
    if (lull_add_root_range(start, (word)end - (word)start) != LULL_OK)
        lull_port_panic("GC_add_roots could not add the range");
    gc_lock();
    struct root *root = lull_roots.ranges;
    while (root && !is_unclaimed(root, (word)start, (word)end))
        root = root->next;
    if (root)
        root->by_gc_h = true;
    lull_unlock();
}

/* Boehm's collector finds the static data anew at each collection, so that cannot be removed. */
void GC_remove_roots(void *start, void *end)
{
    GC_init();
    gc_lock();
    for (struct root *root = lull_roots.ranges, *next; root; root = next) {
        next = root->next;
        if (root->allocated && root->by_gc_h && root->start >= (word)start &&
            root->end <= (word)end)
            lull_root_remove(root);
    }
    lull_unlock();
}
