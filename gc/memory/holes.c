#include "../base/core.h"

void lull_holes_insert(struct holes *holes, granule start, granule end)
{
    DEBUG_HOOK(lull_debug_list(holes, start, end));
    unsigned size_class = hole_class(end - start);
    granule next = holes->first[size_class];

    links_of(start)->next = next;
    if (next)
        links_of(next)->previous = start;
    holes->first[size_class] = start;
    holes->in_use[size_class / WORD_BITS] |= (word)1 << size_class % WORD_BITS;
    holes->granules += end - start;
    lull_core->free += end - start;
}

void lull_holes_remove(struct holes *holes, granule start, granule end)
{
    DEBUG_HOOK(lull_debug_unlist(holes, start, end));
    unsigned size_class = hole_class(end - start);
    granule next = links_of(start)->next;

    if (holes->first[size_class] == start) {
        holes->first[size_class] = next;
        if (!next)
            holes->in_use[size_class / WORD_BITS] &= ~((word)1 << size_class % WORD_BITS);
    } else {
        granule previous = links_of(start)->previous;
        links_of(previous)->next = next;
        if (next)
            links_of(next)->previous = previous;
    }
    holes->granules -= end - start;
    lull_core->free -= end - start;
    DEBUG_HOOK(lull_debug_unlisted(holes, start, end));
}
