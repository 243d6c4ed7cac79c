/* The roots, one to a line. */
#include "../base/print.h"
#include "../sync/context.h"
#include "describe.h"
#include <lull/report.h>

struct root_list {
    struct walk walk;
    const struct lull_sink *sink;
    bool line_open;
    size_t links;
    struct object first; /* that this root points to */
};

static void end_root_line(struct root_list *list)
{
    if (!list->line_open)
        return;
    lull_print(list->sink, ": %zu reference%s", list->links, list->links == 1 ? "" : "s");
    if (list->links) {
        lull_print(list->sink, list->links == 1 ? ", to " : ", the first to ");
        lull_describe_object(list->sink, &list->first);
    }
    lull_print(list->sink, "\n");
}

static void begin_root_line(struct walk *walk, const struct root_place *root)
{
    struct root_list *list = (struct root_list *)walk;
    end_root_line(list);
    list->line_open = root->kind != ROOT_OPAQUE;
    list->links = 0;
    lull_print(list->sink, is_context(root) ? "  " : "");
    lull_describe_root(list->sink, root);
    if (list->line_open)
        lull_print(list->sink, is_ambiguous(root) ? " (conservative)" : " (exact)");
    else
        lull_print(list->sink, ": only their own markers know\n");
}

static void count_root_link(struct walk *walk, const struct link *link)
{
    struct root_list *list = (struct root_list *)walk;
    if (!list->links++) {
        list->first.bank = link->target.bank;
        list->first.start = link->target.start;
    }
}

static void list_roots(struct walk *walk)
{
    lull_walk_roots(walk);
    end_root_line((struct root_list *)walk);
}

lull_status lull_print_roots(const struct lull_sink *sink)
{
    if (!is_sink(sink))
        return lull_report(LULL_BAD_ARGUMENT);
    struct root_list list;
    list.walk.root = begin_root_line;
    list.walk.link = count_root_link;
    list.sink = sink;
    list.line_open = false;
    return lull_walk_locked(&list.walk, list_roots);
}
