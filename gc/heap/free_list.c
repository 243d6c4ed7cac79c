#include "pool.h"

void lull_free_list_insert(struct free_lists *lists, granule start, granule end)
{
    ASSERT_LOCKED();
    DEBUG_HOOK(lull_debug_list(lists, start, end));
    unsigned size_class = class_in(lists, end - start);
    granule next = lists->first[size_class];

    links_of(start)->next = next;
    if (next)
        links_of(next)->previous = start;
    lists->first[size_class] = start;
    lists->in_use[size_class / WORD_BITS] |= (word)1 << size_class % WORD_BITS;
    lists->granules += end - start;
    lull_pool.free += end - start;
}

void lull_free_list_remove(struct free_lists *lists, granule start, granule end)
{
    ASSERT_LOCKED();
    DEBUG_HOOK(lull_debug_unlist(lists, start, end));
    unsigned size_class = class_in(lists, end - start);
    granule next = links_of(start)->next;

    if (lists->first[size_class] == start) {
        lists->first[size_class] = next;
        if (!next)
            lists->in_use[size_class / WORD_BITS] &= ~((word)1 << size_class % WORD_BITS);
    } else {
        granule previous = links_of(start)->previous;
        links_of(previous)->next = next;
        if (next)
            links_of(next)->previous = previous;
    }
    lists->granules -= end - start;
    lull_pool.free -= end - start;
    DEBUG_HOOK(lull_debug_unlisted(lists, start, end));
}
