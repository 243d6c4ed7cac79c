/* The checks that a layout passes before its first object is made. */
#include "layout.h"
#include <lull/encoded.h>

/* A struct whose table is being read. */
struct reading {
    const struct lull_type *type;
    size_t field;
    size_t offset; /* in the object */
};

static bool refuse_layout(const struct lull_type *type, const char *part, const char *why)
{
    lull_port_log("lull: bad layout: ");
    lull_port_log(type->name ? type->name : "unnamed type");
    lull_port_log(", ");
    lull_port_log(part ? part : "unnamed field");
    lull_port_log(why);
    return false;
}

static bool table_is_sound(const struct lull_type *type)
{
    /* An odd size would misalign the pointers of an array's second element. */
    bool sound =
        type->size && (!type->field_count || (type->fields && type->size % sizeof(word) == 0));
    return sound || refuse_layout(type, "its size or field table", "\n");
}

static const struct lull_type *element_of(const struct lull_field *field)
{
    return field->kind && field->kind->span ? field->detail.element : NULL;
}

static bool lies_within(const struct lull_type *type, const struct lull_field *field)
{
    const struct lull_field_kind *kind = field->kind;
    if (field->offset > type->size)
        return false;
    return kind || (field->offset % sizeof(word) == 0 &&
                    field->count <= (type->size - field->offset) / sizeof(word));
}

static bool encoding_is_sound(const struct lull_encoding *encoding)
{
    return encoding && encoding->mask && encoding->shift < WORD_BITS &&
           !(encoding->tag & ~encoding->tag_mask) && !(encoding->mask & encoding->tag_mask);
}

/* What is wrong with a field at this depth, or NULL. */
static const char *fault_in(const struct lull_type *type, const struct lull_field *field,
                            size_t depth)
{
    const struct lull_type *element = element_of(field);
    if (!lies_within(type, field))
        return " is misaligned or lies outside it\n";
    if (field->kind && field->kind->trailing && (depth || field != trailing_field(type)))
        return " is a trailing array, but does not come last\n";
    if (field_is_encoded(field) && !encoding_is_sound(field->detail.data))
        return " has no encoding, or one whose masks, tag or shift do not fit\n";
    if (!field->kind || !field->kind->span)
        return NULL;
    if (field->stride != (element ? element->size : sizeof(word)) % 4096)
        return " has the layout of another type\n";
    if (element && depth + 1 == LULL_MAX_NESTING)
        return " is nested too deeply\n";
    if (element && (element->finalizer.run || element->prefinalizer.run))
        return " has a finalizer, which only a whole object can\n";
    return NULL;
}

/* Adds a field to what is known of the whole type. */
static uint32_t shape_with(uint32_t shape, const struct lull_field *field, size_t offset)
{
    const struct lull_field_kind *kind = field->kind;
    if (field_is_weak(field)) {
        lull_types.watch = kind->watch;
        return shape | HAS_WEAK_FIELDS;
    }
    if (kind && kind->outward)
        return (shape | LEADS_OUTWARD) & ~(uint32_t)MAPPED;
    if (kind) /* a lone nested struct adds its own fields */
        return kind->span && field->count == 1 ? shape : shape & ~(uint32_t)MAPPED;
    size_t first = (offset + field->offset) / sizeof(word);
    if (first + field->count > MAP_WORDS)
        return shape & ~(uint32_t)MAPPED;
    return shape | ((1U << field->count) - 1) << first << MAP_SHIFT;
}

bool lull_layout_check(const struct lull_type *type, uint32_t *shape)
{
    struct reading stack[LULL_MAX_NESTING];
    size_t depth = 0;
    stack->type = type;
    stack->field = stack->offset = 0;
    if (!table_is_sound(type))
        return false;

    *shape = MAPPED | (type->finalizer.run || type->prefinalizer.run ? HAS_FINALIZER : 0);
    while (depth || stack->field < type->field_count) {
        struct reading *at = &stack[depth];
        if (at->field == at->type->field_count) {
            depth--;
            continue;
        }
        const struct lull_field *field = &at->type->fields[at->field++];
        const char *fault = fault_in(at->type, field, depth);
        if (fault)
            return refuse_layout(at->type, field->name, fault);
        *shape = shape_with(*shape, field, at->offset);
        if (element_of(field)) {
            stack[++depth].type = element_of(field);
            stack[depth].field = 0;
            stack[depth].offset = at->offset + field->offset;
            if (!table_is_sound(element_of(field)))
                return false;
        }
    }
    return true;
}
