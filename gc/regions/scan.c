/* The slots of typed objects, or of the part of one that lies in a card. */
#include "scan.h"
#include "../collect/trace.h"

READS_ANYTHING static inline void scan_value(struct scan *scan, any_word *slot, word value)
{
    struct region *target = value ? region_at(scan->all, granule_of(value)) : NULL;
    if (target && target->standing >= scan->least) {
        scan->work += REFERENCE_WORK;
        scan->visit(scan, slot, value, target);
    }
}

void lull_scan_found(struct lull_tracer *tracer, any_word *slot, word value)
{
    struct scan *scan = (struct scan *)tracer;
    scan->work += TRACER_WORK;
    scan_value(scan, slot, value);
}

READS_ANYTHING void lull_scan_words(struct scan *scan, word start, word end, bool guessing)
{
    const word lowest = lull_core->marker.lowest;
    const word span = lull_core->marker.span;
    const any_word *last = (const any_word *)round_down(end, sizeof(word));
    bool before = scan->guessing;
    size_t work = 2;
    scan->guessing = guessing;
    for (any_word *at = (any_word *)round_up(start, sizeof(word)); at < last; work++) {
        const any_word *stop = last - at >= 8 ? at + 8 : last;
        if (stop - at == 8 && eight_lie_below(at, lowest)) {
            at += 8;
            continue;
        }
        for (work += (size_t)(stop - at) / 2; at != stop; at++) {
            word value = read_conservatively(at);
            if (value - lowest < span) {
                work += SLOT_WORK;
                scan_value(scan, at, value);
            }
        }
    }
    scan->guessing = before;
    scan->work += work;
}

/* Addresses, and structs side by side that are being gone through. */
struct window {
    word from;
    word to;
};

struct level {
    const struct lull_type *type;
    word at;
    word end;
    size_t stride;
    size_t field;
};

/* Starts at the first struct that reaches into the window. */
static void enter_level(struct level *level, const struct lull_type *type, word start, size_t bytes,
                        size_t stride, word from)
{
    level->type = type;
    level->at = from > start ? start + lull_divide(from - start, stride) * stride : start;
    level->end = type->field_count ? start + bytes : 0;
    level->stride = stride;
    level->field = 0;
}

/* True if the field holds structs, and has become the next level. */
static bool scan_field(struct scan *scan, struct level *level, const struct window *window)
{
    const struct lull_field *field = &level->type->fields[level->field];
    const struct lull_field_kind *kind = field->kind;
    const char *holder = (const char *)level->at;
    word start = level->at + field->offset;
    size_t bytes = field->count * sizeof(word);
    scan->work += HOLDER_WORK;
    if (++level->field == level->type->field_count) {
        level->field = 0;
        level->at += level->stride;
    }

    if (kind && kind->trace) {
        size_t cursor = 0;
        scan->tracer.field = field;
        if (start >= window->from && start < window->to)
            kind->trace(&scan->tracer, holder, &cursor);
        return false;
    }
    if (kind)
        bytes = kind->span(field, holder, level->stride).bytes;
    const struct lull_type *element = kind ? field->detail.element : NULL;
    if (element)
        enter_level(level + 1, element, start, bytes, element->size, window->from);
    else
        lull_scan_words(scan, max_of(start, window->from), min_of(start + bytes, window->to),
                        false);
    return element;
}

/* Apart, so that only types that need it pay for its stack. */
__attribute__((noinline)) static void scan_fields(struct scan *scan, word start,
                                                  const struct contents *contents,
                                                  const struct window *window)
{
    struct level levels[LULL_MAX_NESTING];
    const struct lull_type *type = contents->type;
    size_t stride = trailing_field(type) ? max_of(type->size, contents->bytes) : type->size;
    enter_level(levels, type, start, contents->bytes, stride, window->from);
    for (size_t depth = 1; depth;) {
        struct level *level = &levels[depth - 1];
        if (level->at >= window->to || level->at + level->stride > level->end)
            depth--;
        else
            depth += scan_field(scan, level, window);
    }
}

static inline void scan_mapped(struct scan *scan, any_word *words, uint32_t map,
                               const struct window *window)
{
    for (; map; map >>= 1, words++) {
        if (map & 1 && (word)words - window->from < window->to - window->from) {
            scan->work += SLOT_WORK;
            scan_value(scan, words, ACQUIRE(*words));
        }
    }
}

__attribute__((noinline)) static void scan_part(struct scan *scan, struct extent object,
                                                granule from, granule to)
{
    struct contents contents = type_word_read(&lull_core->types, object.start, object.end);
    const word start = (word)address_of(object.start);
    struct window window;
    window.from = (word)address_of(max_of(from, object.start));
    window.to = (word)address_of(min_of(to, object.end));
    scan->work += 2 * HOLDER_WORK;

    if (UNLIKELY(!contents.type)) { /* with its type word overrun, any word may be a pointer */
        lull_scan_words(scan, window.from, window.to, true);
    } else if ((contents.shape & (MAPPED | HAS_WEAK_FIELDS)) != MAPPED) {
        if (!(contents.shape & LEADS_OUTWARD))
            scan_fields(scan, start, &contents, &window);
    } else if (contents.shape >> MAP_SHIFT) {
        const size_t size = contents.type->size;
        const word end = start + contents.bytes;
        if (size == sizeof(word)) {
            lull_scan_words(scan, window.from, min_of(window.to, end), false);
            return;
        }
        word at = start;
        if (window.from - start >= size)
            at += lull_divide(window.from - start, size) * size;
        for (; at < window.to && at + size <= end; at += size)
            scan_mapped(scan, (any_word *)at, contents.shape >> MAP_SHIFT, &window);
    }
}

/* The commonest object is one short struct, wanted whole. */
static inline void scan_typed(struct scan *scan, struct extent object, granule from, granule to)
{
    const struct type_slot *slot =
        FAVOUR_SPEED && object.start >= from && object.end <= to
            ? mapped_slot(&lull_core->types, object.start, object.end - object.start)
            : NULL;
    if (!slot || slot->shape & HAS_WEAK_FIELDS) {
        scan_part(scan, object, from, to);
        return;
    }
    any_word *words = address_of(object.start);
    scan->work += HOLDER_WORK;
    for (uint32_t map = slot->shape >> MAP_SHIFT; map; map &= map - 1) {
        scan->work += SLOT_WORK;
        scan_value(scan, &words[lowest_bit(map)], ACQUIRE(words[lowest_bit(map)]));
    }
}

void lull_scan_object(struct scan *scan, const struct bank *bank, granule start)
{
    scan_typed(scan, (struct extent){start, chunk_end(bank, start)}, start, UINTPTR_MAX);
}

static inline void scan_holder(struct scan *scan, const struct bank *bank, granule start,
                               granule from, granule to)
{
    if (!awaits_sweep(bank, start))
        scan_typed(scan, (struct extent){start, chunk_end(bank, start)}, from, to);
}

void lull_scan_card(struct scan *scan, const struct card *card)
{
    const struct bank *bank = card->zone->bank;
    granule from = max_of(card->start, bank->low);
    granule to = min_of(round_down(card->start, CARD_GRANULES) + CARD_GRANULES, bank->end);
    if (from >= to)
        return;
    granule first = lull_chunk_around(bank, from);
    if (first && first < from && chunk_kind(bank, first) == TYPED)
        scan_holder(scan, bank, first, from, to);

    for (granule at = from; at < to; at = row_start(at) + ROW_GRANULES) {
        const struct row *row = row_of(bank, at);
        word typed = ACQUIRE(row->exact) & ACQUIRE(row->scan) & ~bits_below(at);
        if (to - row_start(at) < ROW_GRANULES)
            typed &= bits_below(to);
        for (; typed; typed &= typed - 1)
            scan_holder(scan, bank, row_start(at) + lowest_bit(typed), from, to);
    }
}
