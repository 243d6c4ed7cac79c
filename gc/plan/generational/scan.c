/* The slots of typed objects, or of the part of one that lies in a card. */
#include "scan.h"
#include "../../trace/typed.h"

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

READS_ANYTHING void lull_scan_words(struct scan *scan, word start, word end, bool ambiguous)
{
    struct bounds bounds;
    read_bounds(&bounds);
    const any_word *last = (const any_word *)round_down(end, sizeof(word));
    bool before = scan->ambiguous;
    size_t work = 2;
    scan->ambiguous = ambiguous;
    for (any_word *at = (any_word *)round_up(start, sizeof(word)); at < last; work++) {
        const any_word *stop = last - at >= 8 ? at + 8 : last;
        if (stop - at == 8 && eight_lie_below(at, bounds.lowest)) {
            at += 8;
            continue;
        }
        for (work += (size_t)(stop - at) / 2; at != stop; at++) {
            word value = read_conservatively(at);
            if (is_candidate(&bounds, value)) {
                work += SLOT_WORK;
                scan_value(scan, at, value);
            }
        }
    }
    scan->ambiguous = before;
    scan->work += work;
}

static void scan_slots(struct lull_tracer *tracer, word start, word end)
{
    lull_scan_words((struct scan *)tracer, max_of(start, tracer->window->from),
                    min_of(end, tracer->window->to), false);
}

/* Not inline, so that only the types that need it pay for its stack frame. */
NOINLINE static void scan_fields(struct scan *scan, word start, const struct contents *contents,
                                 const struct window *window)
{
    struct lull_tracer *tracer = &scan->tracer;
    tracer->window = window;
    size_t steps = lull_layout_walk_window(tracer, (const void *)start, contents);
    scan->work += steps * HOLDER_WORK;
    tracer->window = NULL;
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

NOINLINE static void scan_part(struct scan *scan, struct extent object, granule from, granule to)
{
    struct contents contents = type_word_read(&lull_types, object.start, object.end);
    const word start = (word)address_of(object.start);
    struct window window;
    window.found_slots = scan_slots;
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

/* The fast path is for one short struct that lies wholly between `from` and `to`. */
static inline void scan_typed(struct scan *scan, struct extent object, granule from, granule to)
{
    const struct type_slot *slot =
        FAVOUR_SPEED && object.start >= from && object.end <= to
            ? mapped_slot(&lull_types, object.start, object.end - object.start)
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
    scan_typed(scan, (struct extent){start, block_end(bank, start)}, start, UINTPTR_MAX);
}

static inline void scan_holder(struct scan *scan, const struct bank *bank, granule start,
                               granule from, granule to)
{
    if (!awaits_sweep(bank, start))
        scan_typed(scan, (struct extent){start, block_end(bank, start)}, from, to);
}

void lull_scan_card(struct scan *scan, const struct card *card)
{
    ASSERT_LOCKED();
    const struct bank *bank = card->zone->bank;
    granule from = max_of(card->start, bank->floor);
    granule to = min_of(round_down(card->start, CARD_GRANULES) + CARD_GRANULES, bank->end);
    if (from >= to || is_untouched(bank, from))
        return;
    granule first = lull_block_around(bank, from);
    if (first && first < from && block_kind(bank, first) == TYPED)
        scan_holder(scan, bank, first, from, to);

    for (granule at = from; at < to; at = row_start(at) + ROW_GRANULES) {
        const struct row *row = row_of(bank, at);
        word typed = ACQUIRE(row->kind_exact) & ACQUIRE(row->kind_scan) & ~bits_below(at);
        if (to - row_start(at) < ROW_GRANULES)
            typed &= bits_below(to);
        for (; typed; typed &= typed - 1)
            scan_holder(scan, bank, row_start(at) + lowest_bit(typed), from, to);
    }
}
