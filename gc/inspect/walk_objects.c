/* The objects, and the references in each. */
#include "../base/core.h"
#include "walk.h"

granule lull_walk_first(const struct bank *bank, granule from, granule end)
{
    word wanted = ~bits_below(from);
    for (granule at = row_start(from); at < end; at += ROW_GRANULES) {
        word objects = row_objects(row_of(bank, at)) & wanted;
        if (objects)
            return at + lowest_bit(objects) < end ? at + lowest_bit(objects) : 0;
        wanted = ~(word)0;
    }
    return 0;
}

bool lull_walk_next(struct object *object)
{
    granule from = object->start ? chunk_end(object->bank, object->start) : 0;
    if (!object->bank)
        object->bank = lull_core->banks;
    for (; object->bank; object->bank = object->bank->next, from = 0) {
        object->start =
            lull_walk_first(object->bank, max_of(from, object->bank->low), object->bank->end);
        if (object->start)
            return true;
    }
    return false;
}

bool lull_walk_is_garbage(const struct object *object)
{
    return lull_core->phase >= LULL_CLEARING && object->start >= object->bank->swept &&
           row_white(row_of(object->bank, object->start)) & bit_of(object->start);
}

const char *lull_walk_type_name(const struct object *object)
{
    enum kind kind = chunk_kind(object->bank, object->start);
    if (kind != TYPED)
        return kind == PLAIN ? "(plain)" : "(data)";
    const struct lull_type *type = lull_object_contents(object).type;
    if (!type)
        return "(damaged)";
    return type->name ? type->name : "(unnamed)";
}

static void walk_fields(struct walk *walk, struct link *link, const char *element)
{
    for (size_t i = 0; i < link->type->field_count; i++) {
        const struct lull_field *field = &link->type->fields[i];
        const any_word *slots = (const any_word *)(element + field->offset);
        link->field = field->name ? field->name : "(unnamed)";
        for (size_t item = 0; item < field->count; item++) {
            link->slot = &slots[item];
            link->item = field->count > 1 ? item : NO_INDEX;
            lull_walk_value(walk, link, slots[item]);
        }
    }
}

static void walk_elements(struct walk *walk, struct link *link, size_t bytes)
{
    const char *start = address_of(link->holder->start);
    size_t size = link->type->size;
    for (size_t at = 0, element = 0; at + size <= bytes; at += size, element++) {
        link->element = bytes > size ? element : NO_INDEX;
        walk_fields(walk, link, start + at);
    }
}

void lull_walk_references(struct walk *walk, const struct object *holder)
{
    if (chunk_kind(holder->bank, holder->start) == DATA)
        return;
    struct contents contents = lull_object_contents(holder);
    struct link link;
    link_init(&link, NULL, holder, contents.type ? LINK_EXACT : LINK_GUESS);
    link.type = contents.type;

    word start = (word)address_of(holder->start);
    if (contents.type)
        walk_elements(walk, &link, contents.bytes);
    else
        lull_walk_words(walk, &link, start, start + object_bytes(holder));
}
