/* Free memory is full of poison, which is checked when the memory is taken again.
 *
 * The exception is a listed hole's first granule, where a freed object's first two words were. It
 * holds the list's links, and those are checked against their neighbours before each use. The first
 * hole of a list has poison for its link back. */
#include "../memory/space.h"
#include "debug.h"

/* As a pointer it is misaligned, and on a 64-bit CPU no address at all. */
#define POISON ((word)0xDEDEDEDEDEDEDEDEULL)

static const char written_after_free[] = "free memory was written to";

static void poison(granule start, granule end)
{
    for (volatile any_word *at = address_of(start); at != address_of(end); at++)
        *at = POISON;
    LULL_CPU_FORBID(address_of(start), (end - start) * GRANULE_BYTES);
}

static bool is_poison(granule start, granule end, struct lull_fault *fault)
{
    for (const any_word *at = address_of(start); at != address_of(end); at++) {
        if (*at != POISON)
            return damaged(fault, written_after_free, at);
    }
    return true;
}

static void expect_poison(granule start, granule end)
{
    struct lull_fault fault;
    if (!is_poison(start, end, &fault))
        lull_debug_damage(&fault);
}

void lull_debug_take(granule start, size_t granules, enum kind kind)
{
    expect_poison(start, start + granules);
    LULL_CPU_ALLOW(address_of(start), granules * GRANULE_BYTES);
    if (kind != HOLE)
        lull_debug_begin_object(start);
}

void lull_debug_hold(granule start, size_t granules)
{
    expect_poison(start, start + granules);
    LULL_CPU_FORBID(address_of(start), granules * GRANULE_BYTES);
}

void lull_debug_release(struct bank *bank, granule start)
{
    struct object object = {bank, start};
    if (chunk_is_object(bank, start))
        lull_debug_end_object(&object);
    poison(start, chunk_end(bank, start));
}

static bool is_listed_hole(granule at)
{
    const struct bank *bank = lull_bank_of(at);
    return bank && chunk_is_listed(bank, at);
}

/* Where two holes disagree, the one whose link leads to no hole at all is the damaged one. */
static bool links_are_intact(granule first, granule hole, struct lull_fault *fault)
{
    const struct hole_links *links = links_of(hole);
    if (hole == first ? links->previous != POISON : !is_listed_hole(links->previous))
        return damaged(fault, written_after_free, &links->previous);
    if (links->next && !is_listed_hole(links->next))
        return damaged(fault, written_after_free, &links->next);
    if (hole != first && links_of(links->previous)->next != hole)
        return damaged(fault, written_after_free, &links_of(links->previous)->next);
    if (links->next && links_of(links->next)->previous != hole)
        return damaged(fault, written_after_free, &links_of(links->next)->previous);
    return true;
}

static granule first_like(const struct holes *holes, granule start, granule end)
{
    return holes->first[hole_class(end - start)];
}

static void expect_links(granule first, granule hole)
{
    struct lull_fault fault;
    if (!links_are_intact(first, hole, &fault))
        lull_debug_damage(&fault);
}

void lull_debug_list(const struct holes *holes, granule start, granule end)
{
    granule first = first_like(holes, start, end);
    expect_poison(start, start + 1);
    if (first)
        expect_links(first, first);
}

void lull_debug_unlist(const struct holes *holes, granule start, granule end)
{
    expect_links(first_like(holes, start, end), start);
}

void lull_debug_unlisted(const struct holes *holes, granule start, granule end)
{
    granule first = first_like(holes, start, end);
    if (first && links_of(first)->previous == start)
        links_of(first)->previous = POISON;
    poison(start, start + 1);
}

bool lull_debug_hole_is_intact(const struct bank *bank, granule start, struct lull_fault *fault)
{
    uint8_t owner = *owner_of(bank, start);
    const struct holes *holes = owner == POOL_OWNER ? &bank->holes : lull_core->heaps->holes(owner);
    granule end = chunk_end(bank, start);
    return links_are_intact(first_like(holes, start, end), start, fault) &&
           is_poison(start + 1, end, fault);
}
