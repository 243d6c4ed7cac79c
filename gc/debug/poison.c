/* Free memory is full of poison, which is checked when the memory is taken again.
 *
 * The exception is a free block's first granule, where a freed object's first two words were. It
 * holds the list's links, and those are checked against their neighbours before each use. The first
 * free block of a list has poison for its link back. */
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

static void poison_within(const struct bank *bank, intptr_t start, granule end)
{
    granule from = start < (intptr_t)bank->floor ? bank->floor : (granule)start;
    if (from < min_of(end, bank->end))
        poison(from, min_of(end, bank->end));
}

/* A new bank's untouched part begins below its floor, perhaps below 0. */
void lull_debug_touched(const struct bank *bank, struct extent untouched_before)
{
    const struct extent now = bank->untouched;
    poison_within(bank, (intptr_t)untouched_before.start,
                  now.end ? now.start : untouched_before.end);
    if (now.end)
        poison_within(bank, (intptr_t)now.end, untouched_before.end);
}

void lull_debug_take(granule start, size_t granules, enum kind kind)
{
    expect_poison(start, start + granules);
    LULL_CPU_ALLOW(address_of(start), granules * GRANULE_BYTES);
    if (kind != NO_OBJECT)
        lull_debug_begin_object(start);
}

void lull_debug_reserve(granule start, size_t granules)
{
    expect_poison(start, start + granules);
    LULL_CPU_FORBID(address_of(start), granules * GRANULE_BYTES);
}

void lull_debug_release(struct bank *bank, granule start)
{
    struct object object = {bank, start};
    if (block_is_object(bank, start))
        lull_debug_end_object(&object);
    poison(start, block_end(bank, start));
}

static bool is_free_block(granule at)
{
    const struct bank *bank = lull_bank_of(at);
    return bank && block_is_free(bank, at);
}

/* Checks this block's own links first: if two neighbours disagree, the one whose link leads to no
 * free block is the damaged one. */
static bool links_are_intact(granule first, granule block, struct lull_fault *fault)
{
    const struct free_links *links = links_of(block);
    if (block == first ? links->previous != POISON : !is_free_block(links->previous))
        return damaged(fault, written_after_free, &links->previous);
    if (links->next && !is_free_block(links->next))
        return damaged(fault, written_after_free, &links->next);
    if (block != first && links_of(links->previous)->next != block)
        return damaged(fault, written_after_free, &links_of(links->previous)->next);
    if (links->next && links_of(links->next)->previous != block)
        return damaged(fault, written_after_free, &links_of(links->next)->previous);
    return true;
}

static granule first_in_class(const struct free_lists *lists, granule start, granule end)
{
    return lists->first[class_in(lists, end - start)];
}

static void expect_links(granule first, granule block)
{
    struct lull_fault fault;
    if (!links_are_intact(first, block, &fault))
        lull_debug_damage(&fault);
}

void lull_debug_list(const struct free_lists *lists, granule start, granule end)
{
    granule first = first_in_class(lists, start, end);
    expect_poison(start, start + 1);
    if (first)
        expect_links(first, first);
}

void lull_debug_unlist(const struct free_lists *lists, granule start, granule end)
{
    expect_links(first_in_class(lists, start, end), start);
}

void lull_debug_unlisted(const struct free_lists *lists, granule start, granule end)
{
    granule first = first_in_class(lists, start, end);
    if (first && links_of(first)->previous == start)
        links_of(first)->previous = POISON;
    poison(start, start + 1);
}

bool lull_debug_free_block_is_intact(struct bank *bank, granule start, struct lull_fault *fault)
{
    granule end = block_end(bank, start);
    if (is_wild(bank, start, end)) {
        return bank->untouched.end ? is_poison(start, bank->untouched.start, fault) &&
                                         is_poison(bank->untouched.end, end, fault)
                                   : is_poison(start, end, fault);
    }
    const struct free_lists *lists = lists_at(space_at(bank, start), bank, start);
    return links_are_intact(first_in_class(lists, start, end), start, fault) &&
           is_poison(start + 1, end, fault);
}
