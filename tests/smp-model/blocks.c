/* Operations on what lies outside the graph: raw pages, uncollectable objects and cached blocks. */
#include "model.h"
#include <lull/nowait.h>

enum {
    MOST_PAGES = 4
};

static bool waits(struct actor *actor)
{
    return !actor->in_handler && below(actor, 4);
}

static word *page_of(const struct estate *estate, size_t index)
{
    return (word *)(estate->pages + index * lull_page_size());
}

static word *last_word_of(word *page)
{
    return page + lull_page_size() / sizeof(word) - 1;
}

static void take_pages(struct actor *actor)
{
    struct estate *estate = actor->estate;
    bool may_wait = waits(actor);
    size_t count = may_wait && below(actor, 2) ? 1 + below(actor, MOST_PAGES) : 1;
    if (!(estate->pages = may_wait ? lull_alloc_pages(count, 0, NULL) : lull_alloc_page_nowait())) {
        excuse_failure(!may_wait, false);
        return;
    }
    estate->page_count = count;
    estate->page_stamp = new_stamp(actor);
    for (size_t i = 0; i < count; i++)
        page_of(estate, i)[0] = *last_word_of(page_of(estate, i)) = estate->page_stamp;
    actor->tallies[PAGES] += count;
}

/* From either end of the run. */
static void give_pages(struct actor *actor, size_t count)
{
    struct estate *estate = actor->estate;
    for (size_t i = 0; i < estate->page_count; i++) {
        word *page = page_of(estate, i);
        REQUIRE(page[0] == estate->page_stamp && *last_word_of(page) == estate->page_stamp,
                "a raw page has changed", page);
    }
    estate->page_count -= count;
    word *pages = page_of(estate, below(actor, 2) ? estate->page_count : 0);
    if (pages == page_of(estate, 0))
        estate->pages = (char *)page_of(estate, count);
    if (waits(actor))
        MUST(lull_free_pages(pages, count));
    else
        lull_free_pages_nowait(pages, count);
    MUST(lull_take_error());
}

void turn_pages(struct actor *actor)
{
    if (actor->estate->page_count)
        give_pages(actor, 1 + below(actor, (unsigned)actor->estate->page_count));
    else
        take_pages(actor);
}

/* It has the only pointer to its jewel, and no root points to it. */
struct vault {
    word stamp;
    word *jewel;
};

static struct vault *checked_vault(const struct estate *estate)
{
    struct vault *vault = estate->vault;
    REQUIRE(vault->stamp == estate->vault_stamp && lull_base(vault) == vault,
            "an uncollectable object was freed", vault);
    word *jewel = vault->jewel;
    REQUIRE(!jewel || (*jewel == ~vault->stamp && lull_base(jewel) == jewel),
            "what an uncollectable object holds was freed", jewel);
    return vault;
}

static void close_vault(struct actor *actor)
{
    struct vault *vault = checked_vault(actor->estate);
    actor->estate->vault = NULL;
    (waits(actor) ? lull_free : lull_free_nowait)(vault);
    MUST(lull_take_error());
}

void use_vault(struct actor *actor)
{
    struct estate *estate = actor->estate;
    if (estate->vault && below(actor, 4)) {
        close_vault(actor);
    } else if (estate->vault) {
        checked_vault(estate);
    } else if (!actor->in_handler && actor->world->uses_vaults) {
        struct vault *vault = lull_alloc_uncollectable(sizeof *vault + below(actor, 200));
        word *jewel = lull_alloc_data(sizeof(word));
        REQUIRE(vault && jewel, "an allocation has failed", lull_take_error());
        vault->stamp = estate->vault_stamp = new_stamp(actor);
        *jewel = ~vault->stamp;
        LULL_STORE(vault->jewel, jewel);
        estate->vault = vault;
        actor->tallies[VAULTS]++;
    }
}

/* Only through the cache can a handler have a block again that it has just given to lull_free. */
void recycle(struct actor *actor)
{
    const size_t size = (1 + below(actor, 24)) * sizeof(word);
    word *first = lull_alloc_data_nowait(size);
    lull_free(first);
    word *second = lull_alloc_data_nowait(size);
    actor->tallies[RECYCLED] += actor->in_handler && second && second == first;
    if (!first || !second)
        excuse_failure(true, false);
    lull_free_nowait(second);
    MUST(lull_take_error());
}

void give_up_blocks(struct actor *actor)
{
    if (actor->estate->page_count)
        give_pages(actor, actor->estate->page_count);
    if (actor->estate->vault)
        close_vault(actor);
}
