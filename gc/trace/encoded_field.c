/* Words of a typed object that hold an address under a mask and a shift. */
#include "encoded_field.h"
#include "layout.h"

enum {
    BLANKS_FOR_A_REFERENCE = 4 /* cost as much */
};

static bool trace_encoded(struct lull_tracer *tracer, const char *holder, size_t *cursor)
{
    const struct lull_field *field = tracer->field;
    const struct lull_encoding *encoding = field->detail.data;
    any_word *words = field_slot(field, holder);
    size_t at = *cursor;
    for (; at < field->count && tracer->allowance > 0; at++) {
        word address = decoded(encoding, ACQUIRE(words[at]));
        if (address) {
            tracer->item = field->count > 1 ? at : SIZE_MAX;
            lull_tracer_take(tracer, &words[at], address);
        } else if (at % BLANKS_FOR_A_REFERENCE == 0) {
            tracer->allowance--;
        }
    }
    *cursor = at;
    return at == field->count;
}

/* Hardware may hold either address. Regions leave a holder that leads outward where it is, and pin
 * what it points to. */
const struct lull_field_kind lull_encoded_kind = {
    .trace = trace_encoded, .outward = true, .encoded = true};
