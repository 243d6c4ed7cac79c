/* Fields other than plain pointers. Each kind is linked only if some table names it. */
#include "extension.h"
#include "layout.h"
#include "object.h"
#include "roots.h"

static struct span nested_span(const struct lull_field *field, const char *holder, size_t room)
{
    (void)room;
    return (struct span){holder + field->offset, field->count * field_stride(field)};
}

const struct lull_field_kind lull_nested_kind = {.span = nested_span};

static struct span trailing_span(const struct lull_field *field, const char *holder, size_t room)
{
    return (struct span){holder + field->offset, room - field->offset};
}

const struct lull_field_kind lull_trailing_kind = {.span = trailing_span, .trailing = true};

static bool trace_nothing(struct lull_tracer *tracer, const char *holder, size_t *cursor)
{
    (void)tracer;
    (void)holder;
    (void)cursor;
    return true;
}

const struct lull_field_kind lull_trailing_data_kind = {.trace = trace_nothing, .trailing = true};

static size_t vector_length(const struct lull_field *field, const char *holder)
{
    const volatile void *length = holder + field->count / 16;
    switch (field->count % 16) {
    case 1:
        return ACQUIRE(*(const volatile uint8_t *)length);
    case 2:
        return ACQUIRE(*(const volatile uint16_t *)length);
    case 4:
        return ACQUIRE(*(const volatile uint32_t *)length);
    default:
        return ACQUIRE(*(const volatile size_t *)length);
    }
}

/* The owner may be preempted between setting the pointer and the length, or have freed the buffer.
 * So in Lull's own memory, the length is believed only as far as the block goes. */
static struct span vector_span(const struct lull_field *field, const char *holder, size_t room)
{
    (void)room;
    word buffer;
    size_t length;
    do { /* another CPU could have grown it in between */
        buffer = field_value(field, holder);
        length = vector_length(field, holder);
    } while (RACED(buffer != field_value(field, holder)));
    struct span span = {(const char *)buffer, length * field_stride(field)};
    const struct bank *bank = lull_bank_of(granule_of(buffer));
    granule start = bank ? lull_block_around(bank, granule_of(buffer)) : 0;

    if (!buffer || buffer % sizeof(word) || (start && block_is_free(bank, start)))
        span.bytes = 0;
    else if (bank)
        span.bytes = min_of(span.bytes,
                            (word)address_of(start ? block_end(bank, start) : bank->end) - buffer);
    return span;
}

/* Without LULL_SET, a mutator may be preempted with its last pointer just past the length. */
static size_t vector_slack(const struct span *span)
{
    const struct lull_thread *first = lull_roots.mutators;
    bool preempted = (first && first->lull_private.next) || first != lull_roots.caller ||
                     is_hooked(HOOK_LISTED_MUTATOR);
    struct object buffer;
    buffer.start = 0;
    if (preempted && !lull_roots.scan.fields_barriered && (word)span->start % sizeof(word) == 0)
        lull_object_find(span->start, &buffer);
    word end = buffer.start ? (word)address_of(block_end(buffer.bank, buffer.start)) : 0;
    return end - min_of((word)span->start + span->bytes, end);
}

const struct lull_field_kind lull_vector_kind = {
    .span = vector_span, .slack = vector_slack, .outward = true};

static bool trace_tagged(struct lull_tracer *tracer, const char *holder, size_t *cursor)
{
    (void)cursor;
    const struct lull_field *field = tracer->field;
    any_word *slot = field_slot(field, holder);
    word value = ACQUIRE(*slot);
    if ((value & field->count) == field->stride)
        lull_tracer_take(tracer, slot, value & ~(word)field->count);
    return true;
}

const struct lull_field_kind lull_tagged_kind = {.trace = trace_tagged};

bool lull_visit(struct lull_tracer *tracer, const void *pointer)
{
    lull_tracer_take(tracer, NULL, (word)pointer);
    return tracer->allowance > 0;
}

static bool trace_custom(struct lull_tracer *tracer, const char *holder, size_t *cursor)
{
    lull_callback_begin();
    bool done = tracer->field->detail.trace(holder, cursor, tracer);
    lull_callback_end();
    return done;
}

const struct lull_field_kind lull_custom_kind = {.trace = trace_custom, .outward = true};
