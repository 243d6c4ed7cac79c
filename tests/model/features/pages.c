/* Raw page runs, which Lull must neither read nor write. */
#include "../model.h"

static struct shadow *runs[4];

static void give_back(struct shadow **run)
{
    void *pages = (*run)->address;
    size_t count = (*run)->size / lull_page_size();
    CHECK(memcmp(pages, (*run)->copy, (*run)->size) == 0);
    shadow_forget(*run);
    *run = NULL;
    INTERRUPTIBLY(CHECK_OK(lull_free_pages(pages, count)));
}

static void take(struct shadow **run)
{
    size_t count = 1 + choose_scaled(7);
    size_t size = count * lull_page_size();
    size_t alignment = one_in(3) ? (size_t)1 << choose(15) : 0;
    const struct bank *bank = one_in(3) ? pick_bank() : NULL;
    size_t stores = model.stores;
    char *pages;
    INTERRUPTIBLY(pages = lull_alloc_pages(count, alignment, bank ? bank->base : NULL));
    if (!pages) {
        check_failure(bank ? SIZE_MAX : size + alignment + lull_page_size(), stores);
        return;
    }
    CHECK_EQ((uintptr_t)pages % lull_page_size(), 0);
    CHECK(!alignment || (uintptr_t)pages % alignment == 0);
    CHECK(!bank || are_one_bank(bank_around(pages), bank));
    *run = shadow_add(memset(pages, 0x3C, size), size, RAW_PAGES);

    const struct shadow *decoy = pick_object();
    store_integer(*run, 0, decoy ? (uintptr_t)decoy->address : 0);
}

OPERATION(take_or_give_pages, IN_THREAD, 3)
{
    struct shadow **run = &runs[choose(LULL_COUNT(runs))];
    if (*run)
        give_back(run);
    else
        take(run);
}

static void finish(void)
{
    for (size_t i = 0; i < LULL_COUNT(runs); i++) {
        if (runs[i])
            give_back(&runs[i]);
    }
}

FEATURE(.finish = finish)
