/* Words of a typed object that may or may not be pointers, as in a union. */
#include "layout.h"

static bool trace_any_words(struct lull_tracer *tracer, const char *holder, size_t *cursor)
{
    const struct lull_field *field = tracer->field;
    any_word *words = field_slot(field, holder);
    for (; *cursor < field->count && tracer->allowance > 0; ++*cursor) {
        tracer->item = field->count > 1 ? *cursor : SIZE_MAX;
        lull_tracer_take(tracer, &words[*cursor], ACQUIRE(words[*cursor]));
    }
    return *cursor == field->count;
}

/* Regions take a holder that leads outward for a root, which they never update. */
const struct lull_field_kind lull_ambiguous_kind = {
    .trace = trace_any_words, .outward = true, .ambiguous = true};
