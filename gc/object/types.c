/* The table of types, and the checks that a layout passes to get in. */
#include "../base/core.h"
#include "../collect/trace.h"
#include "allocate.h"

static const struct lull_field ref_fields[] = {{"ref", 0, 1}};
const struct lull_type lull_ref_type = {"ref", sizeof(void *), ref_fields, 1};

static bool field_is_sound(const struct lull_type *type, const struct lull_field *field)
{
    return field->offset % sizeof(word) == 0 && field->offset <= type->size &&
           field->count <= (type->size - field->offset) / sizeof(word);
}

static void name_bad_layout(const struct lull_type *type, const char *part)
{
    lull_port_log("lull: bad layout: ");
    lull_port_log(type->name ? type->name : "unnamed type");
    lull_port_log(", ");
    lull_port_log(part ? part : "unnamed field");
    lull_port_log("\n");
}

static bool layout_is_sound(const struct lull_type *type)
{
    /* An odd size would misalign the pointers of an array's second element. */
    if (!type->size || (type->field_count && (!type->fields || type->size % sizeof(word)))) {
        name_bad_layout(type, "its size or field table");
        return false;
    }
    for (size_t i = 0; i < type->field_count; i++) {
        if (!field_is_sound(type, &type->fields[i])) {
            name_bad_layout(type, type->fields[i].name);
            return false;
        }
    }
    return true;
}

static bool make_type_table(struct type_table *table)
{
    size_t count = (size_t)2 << highest_bit((lull_core->config.max_types - 1) | 1);
    const struct lull_type **slots = lull_allocate_own(count * sizeof(void *));
    if (!slots)
        return false;

    lull_lock();
    if (table->slots) { /* another thread was quicker */
        lull_free_own((void *)slots);
    } else {
        lull_core->marker.trace = lull_trace;
        table->slots = slots;
        compiler_fence(); /* whoever sees a size sees the slots */
        table->last = count - 1;
    }
    lull_unlock();
    return true;
}

/* True if the slot now holds `type`: another thread may have filled it since it was seen empty. */
static bool claim(const struct lull_type **slot, const struct lull_type *type)
{
    word saved = mask();
    if (!*slot)
        *slot = type;
    unmask(saved);
    return *slot == type;
}

static size_t refuse_type(lull_status why)
{
    lull_report(why);
    return SIZE_MAX;
}

size_t lull_type_index(const struct lull_type *type)
{
    if (!lull_core)
        return refuse_type(LULL_NOT_STARTED);
    if (!type)
        return refuse_type(LULL_BAD_LAYOUT);
    struct type_table *table = &lull_core->types;
    if (!table->last && !make_type_table(table))
        return SIZE_MAX;

    size_t index = type_home(table, type);
    for (size_t tries = 0; tries <= table->last; tries++, index = (index + 1) & table->last) {
        if (table->slots[index] == type)
            return index;
        if (table->slots[index])
            continue;
        if (!layout_is_sound(type))
            return refuse_type(LULL_BAD_LAYOUT);
        if (claim(&table->slots[index], type))
            return index;
    }
    return refuse_type(LULL_TOO_MANY_TYPES);
}
