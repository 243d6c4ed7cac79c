/* The objects, and the references in each. */
#include "../heap/cache.h"
#include "../plan/incremental/cycle.h"
#include "../trace/layout.h"
#include "walk.h"

granule lull_walk_first(const struct bank *bank, granule from, granule end)
{
    from = touched_from(bank, from);
    word wanted = ~bits_below(from);
    for (granule at = row_start(from); at < end; at = next_row(bank, at)) {
        word objects = row_objects(row_of(bank, at)) & wanted;
        if (objects)
            return at + lowest_bit(objects) < end ? at + lowest_bit(objects) : 0;
        wanted = ~(word)0;
    }
    return 0;
}

bool lull_walk_next(struct object *object)
{
    granule from = object->start ? block_end(object->bank, object->start) : 0;
    if (!object->bank)
        object->bank = lull_pool.banks;
    for (; object->bank; object->bank = object->bank->next, from = 0) {
        object->start =
            lull_walk_first(object->bank, max_of(from, object->bank->floor), object->bank->end);
        while (object->start && lull_is_cached(object->bank, object->start))
            object->start = lull_walk_first(object->bank, object->start + 1, object->bank->end);
        if (object->start)
            return true;
    }
    return false;
}

bool lull_walk_is_garbage(const struct object *object)
{
    return lull_cycle.phase >= LULL_CLEARING && object->start >= object->bank->swept &&
           row_white(row_of(object->bank, object->start)) & bit_of(object->start);
}

const char *lull_walk_type_name(const struct object *object)
{
    enum kind kind = block_kind(object->bank, object->start);
    if (kind != TYPED)
        return kind == CONSERVATIVE ? "(plain)" : "(data)";
    const struct lull_type *type = lull_object_contents(object).type;
    if (!type)
        return "(damaged)";
    return type->name ? type->name : "(unnamed)";
}

struct field_walk {
    struct lull_tracer tracer;
    struct walk *walk;
    struct link *link;
};

static void walk_field(struct lull_tracer *tracer, any_word *slot, word value)
{
    const struct field_walk *fields = (const struct field_walk *)tracer;
    struct link *link = fields->link;
    link->slot = slot;
    link->strength = field_is_weak(tracer->field)        ? LINK_WEAK
                     : field_is_ambiguous(tracer->field) ? LINK_AMBIGUOUS
                                                         : LINK_EXACT;
    link->field = tracer->field->name ? tracer->field->name : "(unnamed)";
    link->element =
        tracer->offset == SIZE_MAX ? NO_INDEX : lull_divide(tracer->offset, tracer->type->size);
    link->item = tracer->item;
    lull_walk_value(fields->walk, link, value);
}

static void walk_fields(struct walk *walk, struct link *link, const struct contents *contents)
{
    struct field_walk fields;
    fields.walk = walk;
    fields.link = link;
    lull_layout_walk(&fields.tracer, walk_field, address_of(link->holder->start), contents);
}

void lull_walk_references(struct walk *walk, const struct object *holder)
{
    if (block_kind(holder->bank, holder->start) == POINTER_FREE)
        return;
    struct contents contents = lull_object_contents(holder);
    struct link link;
    link_init(&link, NULL, holder, contents.type ? LINK_EXACT : LINK_AMBIGUOUS);

    word start = (word)address_of(holder->start);
    if (contents.type)
        walk_fields(walk, &link, &contents);
    else
        lull_walk_words(walk, &link, start, start + object_bytes(holder));
}
