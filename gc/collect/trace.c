#include "trace.h"
#include "../base/core.h"

bool lull_trace(struct marker *marker, granule start, granule end, struct progress *progress,
                size_t most)
{
    struct contents contents = type_word_read(&lull_core->types, start, end);
    /* With its type word overrun, any word may be a pointer. The verifier names the object. */
    const struct lull_type *type = contents.type ? contents.type : &lull_ref_type;
    const char *object = address_of(start);
    if (!type->field_count)
        return true;

    for (; progress->offset + type->size <= contents.bytes; progress->offset += type->size) {
        for (; progress->field < type->field_count; progress->field++) {
            const struct lull_field *field = &type->fields[progress->field];
            const any_word *slots = (const any_word *)(object + progress->offset + field->offset);
            for (; progress->item < field->count; progress->item++) {
                if (!most--)
                    return false;
                marker_push(marker, slots[progress->item]);
                marker->work += 3;
            }
            progress->item = 0;
        }
        progress->field = 0;
    }
    return true;
}
