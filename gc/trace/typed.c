#include "typed.h"
#include "layout.h"

enum {
    LEAF_BYTES = 8 * sizeof(word) /* for what else the deepest frame has called */
};

/* Pushes the words that a type's map names, and returns the new top of the stack. */
static inline word *push_mapped(word *top, const any_word *words, word map)
{
    struct bounds bounds;
    read_bounds(&bounds);
    for (; map; map >>= 1, words++) {
        word value = map & 1 ? ACQUIRE(*words) : 0;
        if (map & 1 && is_candidate(&bounds, value))
            *top++ = value;
    }
    return top;
}

/* Whole elements at a time, by the type's map. */
static bool trace_mapped(struct marker *marker, const char *object, size_t bytes, size_t size,
                         uint32_t map, struct progress *progress, size_t most)
{
    const size_t from = progress ? progress->offset : 0;
    size_t at = from;
    size_t end = min_of(bytes, at + most * sizeof(word));
    word *top = marker->top;
    for (; size == sizeof(word) && at + size <= end; at += size) /* the commonest array */
        top = push_mapped(top, (const any_word *)(object + at), 1);
    for (; at + size <= end; at += size)
        top = push_mapped(top, (const any_word *)(object + at), map);
    marker->top = top;
    marker->work += (at - from) / sizeof(word);
    if (progress) {
        progress->offset = at;
        progress->field = progress->item = 0; /* the last slice may have gone by the fields */
    }
    return at + size > bytes;
}

/* Apart, so that only types that need it pay for its stack. */
NOINLINE static bool trace_fields(struct marker *marker, granule start, granule end,
                                  struct progress *progress)
{
    struct progress from_start;

    if (!progress) {
        from_start.offset = from_start.field = from_start.item = 0;
        progress = &from_start;
    }
    struct contents contents = type_word_read(&lull_types, start, end);
    struct lull_tracer tracer;
    tracer_begin_piece(&tracer, marker); /* a vector may hold more than the object has words */

    /* Only the marker's visit is ever resumed, and other objects are traced between its pieces. */
    struct progress inner[LULL_MAX_NESTING - 1];
    bool visited = progress == &marker->visit.progress;
    bool done = !contents.type || lull_layout_trace(&tracer, address_of(start), &contents, progress,
                                                    visited ? marker->nested : inner);
    tracer_end_piece(&tracer);
    return done;
}

bool lull_trace_typed(struct marker *marker, granule start, granule end, struct progress *progress,
                      size_t most)
{
    if (!FAVOUR_SPEED) /* elsewhere the loop for plain objects goes deeper */
        lull_marker_note_depth(marker);
    struct contents contents = type_word_read(&lull_types, start, end);
    /* With its type word overrun, any word may be a pointer. The verifier names the object. */
    size_t size = contents.type ? contents.type->size : sizeof(word);
    uint32_t shape = contents.type ? contents.shape : MAPPED | 1 << MAP_SHIFT;

    if (shape & MAPPED && !(shape >> MAP_SHIFT))
        return true;
    if (!(shape & MAPPED) || size > marker->piece * sizeof(word))
        return trace_fields(marker, start, end, progress);
    return trace_mapped(marker, address_of(start), contents.bytes, size, shape >> MAP_SHIFT,
                        progress, most);
}

/* Out of line, so that all of its caller's frame lies above. */
NOINLINE void lull_marker_note_depth(struct marker *marker)
{
    /* Roots go through a tracer in a heap with no types too. */
    if (UNLIKELY(!lull_types.wipe_stack))
        lull_types.wipe_stack = lull_wipe_after_types;
    marker->typed_sp = min_of(marker->typed_sp - 1, LULL_STACK_POINTER() - 1) + 1;
}

READS_ANYTHING void lull_wipe_after_types(struct marker *marker)
{
    const word deepest = marker->typed_sp - LEAF_BYTES;
    if (deepest < LULL_STACK_POINTER()) {
        const size_t words = (LULL_STACK_POINTER() - deepest) / sizeof(word);
        volatile word *used = __builtin_alloca(words * sizeof(word));
        for (size_t i = 0; i < words; i++)
            used[i] = 0;
    }
    marker->typed_sp = 0;
}
