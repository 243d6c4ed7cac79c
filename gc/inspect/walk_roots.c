/* The roots, and the references in each. */
#include "../trace/extension.h"
#include "../trace/layout.h"
#include "../trace/roots.h"
#include "walk.h"

const char *lull_walk_root_name(enum root_kind kind)
{
    static const char *const names[] = {
        [ROOT_RANGE] = "static range", [ROOT_SLOTS] = "root slots",
        [ROOT_THREAD] = "thread",      [ROOT_REGISTERS] = "registers",
        [ROOT_STACK] = "stack",        [ROOT_KEPT] = "kept",
        [ROOT_OPAQUE] = "opaque",      [ROOT_PERMANENT] = "permanent set",
    };
    return names[kind];
}

/* The first gap after `at` in the range from `start` to `end`; or an empty one at `end`. A range
 * that starts inside a bank or a stack was registered there on purpose, so that is no gap. */
static struct gap next_gap(word start, word at, word end)
{
    struct gap gap = {end, end};
    consider_gap(&gap, at, (word)&lull_state, (word)&lull_state + lull_roots.own_bytes);
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if (start <= bank->base || end > bank->base + bank->size)
            consider_gap(&gap, at, bank->base, bank->base + bank->size);
    }
    for (const struct exclusion *each = lull_roots.excluded; each; each = each->next)
        consider_gap(&gap, at, each->start, each->start + each->size);
    const struct lull_thread *thread = lull_mutator_above(at);
    if (thread && (word)thread->stack_low < start)
        thread = thread->lull_private.next;
    if (thread && has_stack_inside(start, end, thread))
        consider_gap(&gap, at, (word)thread->stack_low, (word)thread->stack_high);
    return gap;
}

void lull_walk_static(struct walk *walk, struct link *link, word start, word end)
{
    for (word at = start; at < end;) {
        struct gap gap = next_gap(start, at, end);
        lull_walk_words(walk, link, at, gap.start);
        at = gap.end;
    }
}

static void walk_permanent(struct walk *walk, struct link *link)
{
    struct object object;
    for (walk_rewind(&object); walk->link && lull_walk_next(&object);) {
        if (object_is_permanent(&object))
            lull_walk_value(walk, link, (word)address_of(object.start));
    }
}

static void walk_place(struct walk *walk, const struct root_place *place)
{
    struct link link;
    link_init(&link, place, NULL, is_ambiguous(place) ? LINK_AMBIGUOUS : LINK_EXACT);
    if (walk->root)
        walk->root(walk, place);

    if (place->kind == ROOT_THREAD) {
        lull_walk_value(walk, &link, (word)place->thread);
        lull_walk_value(walk, &link, (word)place->thread->stack_low);
    } else if (place->kind == ROOT_PERMANENT) {
        walk_permanent(walk, &link);
    } else if (place->kind == ROOT_RANGE) {
        lull_walk_static(walk, &link, place->start, place->end);
    } else if (place->kind == ROOT_STACK) {
        for (word at = place->start, limit; at < place->end; at = limit) {
            limit = stack_stretch(place->thread, &at);
            lull_walk_words(walk, &link, at, limit);
        }
    } else {
        lull_walk_words(walk, &link, place->start, place->end);
    }
}

static void walk_area(struct walk *walk, enum root_kind kind, word start, word end,
                      const struct lull_thread *thread)
{
    struct root_place place = {kind, start, end, thread, NULL};
    walk_place(walk, &place);
}

/* Where the live part of a stack starts; its low end if no stack pointer can be trusted. That of a
 * running mutator has not been saved when a fault handler asks. */
static const void *stack_in_use(const struct walk *walk, const struct lull_thread *thread)
{
    const void *sp = live_stack_pointer(thread, walk->sp);
    sp = sp || !is_on_a_cpu(thread) ? stack_top(thread, sp) : NULL;
    return sp ? sp : thread->stack_low;
}

static void walk_thread(struct walk *walk, const struct lull_thread *thread)
{
    word registers = (word)thread->registers;
    word high = (word)thread->stack_high;
    walk_area(walk, ROOT_THREAD, (word)thread->stack_low, high, thread);
    if (thread->lull_private.stackless)
        return;
    if (thread->registers_size)
        walk_area(walk, ROOT_REGISTERS, registers, registers + thread->registers_size, thread);
    walk_area(walk, ROOT_STACK, (word)stack_in_use(walk, thread), high, thread);
}

struct kept_walk {
    struct lull_tracer tracer;
    struct walk *walk;
    struct link link;
};

static void walk_kept_value(struct lull_tracer *tracer, any_word *slot, word value)
{
    (void)slot;
    struct kept_walk *kept = (struct kept_walk *)tracer;
    lull_walk_value(kept->walk, &kept->link, value);
}

static void walk_table_value(void *arg, granule table, granule key, word value)
{
    struct kept_walk *kept = arg;
    kept->link.table = table;
    kept->link.key = key;
    lull_walk_value(kept->walk, &kept->link, value);
}

static void walk_kept(struct walk *walk, struct extension *extension)
{
    const struct root_listing *listing = extension->ops->listing;
    struct root_place place;
    place.kind = is_opaque(listing) ? ROOT_OPAQUE : listing->ambiguous ? ROOT_RANGE : ROOT_KEPT;
    place.start = place.end = 0;
    place.thread = NULL;
    place.name = extension->ops->name;
    struct kept_walk kept;
    tracer_init(&kept.tracer, NULL, 0);
    kept.tracer.found = walk_kept_value;
    kept.walk = walk;
    link_init(&kept.link, &place, NULL, listing->ambiguous ? LINK_AMBIGUOUS : LINK_EXACT);

    if (walk->root)
        walk->root(walk, &place);
    if (walk->link && listing->roots)
        listing->roots(extension, &kept.tracer);
    if (walk->link && listing->values)
        listing->values(extension, walk_table_value, &kept);
}

void lull_walk_values(struct walk *walk)
{
    for (struct extension *each = lull_extensions.first; each; each = each->next) {
        if (each->ops->listing && each->ops->listing->values)
            walk_kept(walk, each);
    }
}

void lull_walk_roots(struct walk *walk)
{
    if (is_hooked(HOOK_IMMORTALS))
        walk_area(walk, ROOT_PERMANENT, 0, 0, NULL);
    for (const struct root *root = lull_roots.ranges; root; root = root->next)
        walk_area(walk, root->barriered ? ROOT_SLOTS : ROOT_RANGE, root->start, root->end, NULL);
    for (struct extension *extension = lull_extensions.first; extension;
         extension = extension->next) {
        if (extension->ops->listing)
            walk_kept(walk, extension);
    }
    struct lull_thread listed;
    struct mutator_query query;
    for (mutator_rewind(&query); lull_mutator_next(&query, &listed);)
        walk_thread(walk, query.thread);
}
