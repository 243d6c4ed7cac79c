/* Raw page runs, which Lull must neither read nor write, and which go back in any parts. */
#include "../model.h"
#include "../peek.h"
#include <lull/nowait.h>

enum {
    RUNS = 8
};

static struct shadow *runs[RUNS];

static struct shadow **empty_place(void)
{
    for (size_t i = 0; i < RUNS; i++) {
        if (!runs[i])
            return &runs[i];
    }
    return NULL;
}

static void free_pages(char *pages, size_t count)
{
    size_t cached = cached_granules();
    if (sim.in_handler || one_in(4))
        INTERRUPTIBLY(lull_free_pages_nowait(pages, count));
    else
        INTERRUPTIBLY(CHECK_OK(lull_free_pages(pages, count)));
    CHECK_ERROR(LULL_OK);
    tally.paths[PAGE_CACHED] += cached_granules() > cached;
}

/* What is left on either side becomes a run of its own. */
static void give_back(struct shadow **run, size_t first, size_t count)
{
    char *start = (*run)->address;
    char *end = start + (*run)->size;
    char *pages = start + first * lull_page_size();
    char *after = pages + count * lull_page_size();
    CHECK(memcmp(start, (*run)->copy, (*run)->size) == 0);
    shadow_forget(*run);
    *run = start < pages ? shadow_add(start, (size_t)(pages - start), RAW_PAGES) : NULL;
    if (after < end)
        *empty_place() = shadow_add(after, (size_t)(end - after), RAW_PAGES);
    tally.paths[PART_OF_A_RUN] += start < pages || after < end;
    free_pages(pages, count);
}

static void keep(char *pages, size_t size)
{
    CHECK_EQ((uintptr_t)pages % lull_page_size(), 0);
    struct shadow *run = shadow_add(memset(pages, 0x3C, size), size, RAW_PAGES);
    const struct shadow *decoy = pick_object();
    store_integer(run, 0, decoy ? (uintptr_t)decoy->address : 0);
    if (empty_place()) {
        *empty_place() = run;
    } else { /* a handler has taken the last */
        shadow_forget(run);
        free_pages(pages, size / lull_page_size());
    }
}

static void take(void)
{
    size_t count = 1 + choose_scaled(7);
    size_t size = count * lull_page_size();
    size_t alignment = one_in(3) ? (size_t)1 << choose(15) : 0;
    const struct bank *bank = one_in(8) ? pick_bank() : NULL;
    size_t stores = model.stores;
    char *pages;
    INTERRUPTIBLY(pages = lull_alloc_pages(count, alignment, bank ? bank->base : NULL));
    if (!pages) {
        check_failure(bank ? SIZE_MAX : size + alignment + lull_page_size(), stores);
        return;
    }
    CHECK(!alignment || (uintptr_t)pages % alignment == 0);
    CHECK(bank ? are_one_bank(bank_around(pages), bank) : !bank_around(pages)->always_closed);
    keep(pages, size);
}

static void take_without_waiting(void)
{
    char *page;
    model.holds_pages = true;
    INTERRUPTIBLY(page = lull_alloc_page_nowait());
    if (page)
        keep(page, lull_page_size());
    else
        check_nowait_failure();
}

OPERATION(take_or_give_pages, IN_THREAD | IN_IDLE | IN_HANDLER, 8)
{
    struct shadow **run = &runs[choose(RUNS)];
    if (*run) {
        size_t length = (*run)->size / lull_page_size();
        size_t first = one_in(2) && empty_place() ? choose(length) : 0;
        give_back(run, first, one_in(2) ? 1 + choose(length - first) : length - first);
    } else if (sim.in_handler || one_in(4)) {
        take_without_waiting();
    } else {
        take();
    }
}

static void finish(void)
{
    for (size_t i = 0; i < RUNS; i++) {
        if (runs[i])
            give_back(&runs[i], 0, runs[i]->size / lull_page_size());
    }
}

FEATURE(.finish = finish)
