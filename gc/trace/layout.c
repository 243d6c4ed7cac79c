#include "layout.h"
#include "barrier.h"

/* One level of nesting: a span of structs, and how far into it the walk is. In a field that holds
 * structs itself, `at->item` says whether the level below has begun. */
struct level {
    const struct lull_type *type;
    struct span span;
    size_t stride;
    struct progress *at;
};

void lull_tracer_take(struct lull_tracer *tracer, any_word *slot, word value)
{
    struct marker *marker = tracer->marker;
    tracer->allowance--;
    if (!marker) {
        tracer->found(tracer, slot, value);
        return;
    }
    lull_marker_note_depth(marker);
    if (LIKELY(marker->top != marker->limit))
        marker_push(marker, value);
    else /* a callback has gone on when asked to pause */
        lull_shade(value);
}

static bool trace_pointers(struct lull_tracer *tracer, struct span span, size_t *item)
{
    any_word *slots = (any_word *)span.start;
    size_t count = span.bytes / sizeof(word);
    if (tracer->window) {
        tracer->window->found_slots(tracer, (word)slots, (word)(slots + count));
        return true;
    }
    size_t from = min_of(*item, count); /* a vector may have shrunk */
    size_t to = from + min_of(count - from, (size_t)tracer->allowance);

    if (tracer->marker) {
        lull_marker_note_depth(tracer->marker);
        for (size_t i = from; i < to; i++)
            marker_push(tracer->marker, ACQUIRE(slots[i]));
        tracer->allowance -= (intptr_t)(to - from);
    } else {
        for (size_t i = from; i < to; i++) {
            tracer->item = count > 1 ? i : SIZE_MAX;
            lull_tracer_take(tracer, &slots[i], ACQUIRE(slots[i]));
        }
    }
    *item = to;
    return to == count;
}

/* Starts at the first struct that reaches into the tracer's window. */
static void begin_span(const struct lull_tracer *tracer, struct progress *at, word start,
                       size_t stride)
{
    at->offset = tracer->window && tracer->window->from > start
                     ? lull_divide(tracer->window->from - start, stride) * stride
                     : 0;
    at->field = at->item = 0;
}

static void descend(const struct lull_tracer *tracer, struct level *level,
                    const struct lull_type *type, struct span span, struct progress *inner)
{
    level[1].type = type;
    level[1].span = span;
    level[1].stride = type->size;
    level[1].at = inner;
    if (!level->at->item)
        begin_span(tracer, inner, (word)span.start, type->size);
    level->at->item = 1;
}

/* A struct that ends in a flexible array is alone in its object. */
static size_t outer_stride(const struct contents *contents)
{
    size_t size = contents->type->size;
    return trailing_field(contents->type) ? max_of(size, contents->bytes) : size;
}

static bool is_outside(const struct lull_tracer *tracer, const char *slot)
{
    return tracer->window &&
           ((word)slot < tracer->window->from || (word)slot >= tracer->window->to);
}

static bool is_finished(const struct lull_tracer *tracer, const struct level *level)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): descend has set it */
    size_t offset = level->at->offset;
    return !level->type->field_count || offset + level->stride > level->span.bytes ||
           (tracer->window && (word)level->span.start + offset >= tracer->window->to);
}

static void next_field(const struct level *level)
{
    struct progress *at = level->at;
    at->item = 0;
    if (++at->field == level->type->field_count) {
        at->field = 0;
        at->offset += level->stride;
    }
}

/* Comes before a span of structs. Meanwhile `*item` is the words done plus two, and in the end 0.
 */
static bool trace_slack(struct lull_tracer *tracer, const char *start, size_t bytes, size_t *item)
{
    size_t done = *item - min_of(*item, 2);
    bool ends = !bytes || trace_pointers(tracer, (struct span){start, bytes}, &done);
    *item = ends ? 0 : done + 2;
    return ends;
}

/* Does some of the field that `level` is at. True if that holds structs, and has become the next
 * level. */
static bool trace_field(struct lull_tracer *tracer, struct level *level, struct progress *inner)
{
    struct progress *at = level->at;
    const struct lull_field *field = &level->type->fields[at->field];
    const struct lull_field_kind *kind = field->kind;
    const char *holder = level->span.start + at->offset;
    struct span span = {holder + field->offset, field->count * sizeof(word)};
    tracer->type = level->type;
    tracer->offset = level->span.bytes > level->stride ? at->offset : SIZE_MAX;
    tracer->field = field;
    tracer->item = SIZE_MAX;

    if (kind && kind->span) {
        span = kind->span(field, holder, level->stride); /* first, as a tool may write the slot */
        if (kind->outward && !at->item)
            lull_tracer_take(tracer, field_slot(field, holder), field_value(field, holder));
        size_t slack = kind->slack && tracer->marker ? kind->slack(&span) : 0;
        if (!field->detail.element) {
            span.bytes += slack;
        } else if (at->item == 1 ||
                   trace_slack(tracer, span.start + span.bytes, slack, &at->item)) {
            descend(tracer, level, field->detail.element, span, inner);
            return true;
        } else {
            return false;
        }
    }
    if (kind && kind->trace
            ? is_outside(tracer, span.start) || kind->trace(tracer, holder, &at->item)
            : trace_pointers(tracer, span, &at->item))
        next_field(level);
    return false;
}

bool lull_layout_trace(struct lull_tracer *tracer, const void *object,
                       const struct contents *contents, struct progress *outer,
                       struct progress inner[LULL_MAX_NESTING - 1])
{
    struct level levels[LULL_MAX_NESTING];
    struct level *level = levels;
    level->type = contents->type;
    level->span.start = object;
    level->span.bytes = contents->bytes;
    level->stride = outer_stride(contents);
    level->at = outer;

    for (;;) {
        if (is_finished(tracer, level)) {
            if (level == levels)
                return true;
            next_field(--level);
            inner--;
        } else if (tracer->allowance <= 0) {
            return false;
        } else {
            intptr_t before = tracer->allowance;
            bool nested = trace_field(tracer, level, inner);
            level += nested;
            inner += nested;
            tracer->allowance -= tracer->allowance == before; /* no step is free */
        }
    }
}

size_t lull_layout_walk_window(struct lull_tracer *tracer, const void *object,
                               const struct contents *contents)
{
    struct progress at[LULL_MAX_NESTING];
    begin_span(tracer, at, (word)object, outer_stride(contents));
    do
        tracer->allowance = INTPTR_MAX;
    while (!lull_layout_trace(tracer, object, contents, at, at + 1));
    return (size_t)(INTPTR_MAX - tracer->allowance);
}

void lull_layout_walk(struct lull_tracer *tracer,
                      void (*found)(struct lull_tracer *tracer, any_word *slot, word value),
                      const void *object, const struct contents *contents)
{
    tracer_init(tracer, NULL, 0);
    tracer->found = found;
    lull_layout_walk_window(tracer, object, contents);
}
