/* Finds pointers to objects in static data that lies in no root. */
#include "../base/print.h"
#include "../inspect/describe.h"
#include "debug.h"
#include <lull/debug.h>

struct root_search {
    struct walk walk;
    word at;
    struct gap gap;
};

static void consider_root(struct walk *walk, const struct root_place *root)
{
    struct root_search *search = (struct root_search *)walk;
    consider_gap(&search->gap, search->at, root->start, root->end);
}

static void walk_between_roots(const void *start, size_t size, void *arg)
{
    struct walk *walk = arg;
    word end = (word)start + size;
    struct link link;
    link_init(&link, NULL, NULL, LINK_AMBIGUOUS);
    struct root_search search;
    search.walk.root = consider_root;
    search.walk.link = NULL;
    search.walk.sp = walk->sp;

    for (search.at = (word)start; search.at < end; search.at = search.gap.end) {
        search.gap.start = search.gap.end = end;
        lull_walk_roots(&search.walk);
        lull_walk_static(walk, &link, search.at, search.gap.start);
    }
}

void lull_walk_unrooted(struct walk *walk)
{
    lull_port_statics(walk_between_roots, walk);
}

struct static_audit {
    struct walk walk;
    size_t found;
};

static void name_unrooted(struct walk *walk, const struct link *link)
{
    ((struct static_audit *)walk)->found++;
    lull_log("lull: the static at %p is no root, but points to ", link->slot);
    lull_describe_object(NULL, &link->target);
    lull_log("\n");
}

size_t lull_audit_statics(void)
{
    struct static_audit audit;
    audit.walk.link = name_unrooted;
    audit.found = 0;
    lull_walk_locked(&audit.walk, lull_walk_unrooted);
    return audit.found;
}
