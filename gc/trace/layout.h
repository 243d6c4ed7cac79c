/* Following an object's references by its layout: the one way, for the marker and for tools. */
#ifndef LULL_TRACE_LAYOUT_H
#define LULL_TRACE_LAYOUT_H

#include "marker.h"
#include "types.h"

/* Whoever wants the references. A tool embeds this in its own state. */
struct lull_tracer {
    struct marker *marker; /* takes the strong ones; NULL if `found` is to have them all */

    /* `slot` is NULL for a reference that a callback reported. */
    void (*found)(struct lull_tracer *tracer, any_word *slot, word value);

    /* Where that is, for `found`: the innermost struct, its offset among its like, its field, and
     * the index in that. Either number is SIZE_MAX if there is only one. */
    const struct lull_type *type;
    size_t offset;
    const struct lull_field *field;
    size_t item;

    intptr_t allowance; /* references until the next pause; callbacks may overdraw it */

    const struct window *window; /* or NULL for the whole object */
};

/* Structs outside these addresses are skipped in constant time. `found_slots` takes each run of
 * pointers in place of the tracer's `found`, and clips that itself. */
struct window {
    word from;
    word to;
    void (*found_slots)(struct lull_tracer *tracer, word start, word end);
};

/* Elements side by side. */
struct span {
    const char *start;
    size_t bytes;
};

/* A field holds elements, which `span` finds, or else `trace` reports what it holds. `room` is the
 * holder's size, trailing array included. `slack` gives the bytes after the span that the marker is
 * to scan conservatively. */
struct lull_field_kind {
    struct span (*span)(const struct lull_field *field, const char *holder, size_t room);
    bool (*trace)(struct lull_tracer *tracer, const char *holder, size_t *cursor);
    bool (*watch)(const void *object); /* a weak field's: told of each new object that has one */
    size_t (*slack)(const struct span *span);
    bool outward; /* it leads beyond the holder; if to a span, the field points to that */
    bool trailing;
    bool ambiguous; /* it may only look like a pointer */
    bool encoded;   /* its slots hold no plain address, and its `data` is a struct lull_encoding */
};

static inline void tracer_init(struct lull_tracer *tracer, struct marker *marker, size_t allowance)
{
    tracer->marker = marker;
    tracer->found = NULL;
    tracer->allowance = (intptr_t)allowance;

    tracer->window = NULL;
}

/* What a reference costs, in words scanned, on its way through a tracer. */
enum {
    TRACER_WORK = 8
};

/* One piece of the marker's work. It is charged in advance, and what is not used is given back. */
static inline void tracer_begin_piece(struct lull_tracer *tracer, struct marker *marker)
{
    tracer_init(tracer, marker,
                min_of((size_t)(marker->limit - marker->top), (marker->piece + 3) / 4));
    marker->work += TRACER_WORK * (size_t)tracer->allowance;
}

static inline void tracer_end_piece(const struct lull_tracer *tracer)
{
    tracer->marker->work -= TRACER_WORK * (size_t)tracer->allowance;
}

static inline bool field_is_weak(const struct lull_field *field)
{
    return field->kind && field->kind->watch;
}

static inline bool field_is_ambiguous(const struct lull_field *field)
{
    return field->kind && field->kind->ambiguous;
}

static inline bool field_is_encoded(const struct lull_field *field)
{
    return field->kind && field->kind->encoded;
}

static inline any_word *field_slot(const struct lull_field *field, const char *holder)
{
    return (any_word *)(holder + field->offset);
}

/* Its holder's owner may be storing to it on another CPU. */
static inline word field_value(const struct lull_field *field, const char *holder)
{
    return ACQUIRE(*field_slot(field, holder));
}

/* An element's size, in a field that has elements. */
static inline size_t field_stride(const struct lull_field *field)
{
    return field->detail.element ? field->detail.element->size : field->stride;
}

/* The flexible array that a sound type ends in, or NULL. */
static inline const struct lull_field *trailing_field(const struct lull_type *type)
{
    const struct lull_field *last = type->field_count ? &type->fields[type->field_count - 1] : NULL;
    return last && last->kind && last->kind->trailing ? last : NULL;
}

/* Reports one strong reference. */
void lull_tracer_take(struct lull_tracer *tracer, any_word *slot, word value);

/* Goes on until the tracer's allowance is spent, and returns true at the object's end. `outer` is
 * zero at its start; `inner`, for the nested levels, only has to be kept. Needs the lock, or to be
 * this CPU's marker. */
bool lull_layout_trace(struct lull_tracer *tracer, const void *object,
                       const struct contents *contents, struct progress *outer,
                       struct progress inner[LULL_MAX_NESTING - 1]);

/* Gives `found` every reference of an object, weak ones too, without a pause. Needs the lock. */
void lull_layout_walk(struct lull_tracer *tracer,
                      void (*found)(struct lull_tracer *tracer, any_word *slot, word value),
                      const void *object, const struct contents *contents);

/* The same within the window of a tracer that is set up. Returns the steps that it took. */
size_t lull_layout_walk_window(struct lull_tracer *tracer, const void *object,
                               const struct contents *contents);

/* Checks a layout and works out its shape; if it is unsound, logs where. */
bool lull_layout_check(const struct lull_type *type, uint32_t *shape);

#endif
