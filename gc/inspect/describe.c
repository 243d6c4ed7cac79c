#include "describe.h"
#include "../base/print.h"

void lull_describe_object(const struct lull_sink *sink, const struct object *object)
{
    lull_print(sink, "%s %p", lull_walk_type_name(object), address_of(object->start));
}

void lull_describe_root(const struct lull_sink *sink, const struct root_place *root)
{
    lull_print(sink, "%s", root->name ? root->name : lull_walk_root_name(root->kind));
    if (root->end)
        lull_print(sink, " %p-%p", (const void *)root->start, (const void *)root->end);
}

static void describe_index(const struct lull_sink *sink, size_t index)
{
    if (index != NO_INDEX)
        lull_print(sink, "[%zu]", index);
}

static void describe_field(const struct lull_sink *sink, const struct link *link)
{
    lull_print(sink, " ");
    describe_index(sink, link->element);
    lull_print(sink, ".%s", link->field);
    describe_index(sink, link->item);
}

void lull_describe_place(const struct lull_sink *sink, const struct link *link)
{
    if (link->key) {
        struct object key = object_at(link->key);
        lull_describe_object(sink, &key);
        lull_print(sink, " as a key in the weak table %p", address_of(link->table));
        return;
    }
    if (link->holder) {
        lull_describe_object(sink, link->holder);
        if (link->field)
            describe_field(sink, link);
        else
            lull_print(sink, " +%zu", (size_t)link->slot - (size_t)address_of(link->holder->start));
        return;
    }
    if (link->root)
        lull_describe_root(sink, link->root);
    else
        lull_print(sink, "the static");
    if (link->slot)
        lull_print(sink, " at %p", link->slot);
}
