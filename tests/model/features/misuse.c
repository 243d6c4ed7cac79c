/* Bad input, which must be refused by name and change nothing. */
#include "../model.h"
#include "../peek.h"
#include <lull/roots.h>

static void check_not_freed(void *address, lull_status why)
{
    if (one_in(2))
        lull_free(address);
    else
        CHECK(!lull_realloc(address, choose(100)));
    CHECK_ERROR(why);
}

OPERATION(free_an_interior_pointer, IN_THREAD, 2)
{
    const struct shadow *object = pick_object();
    if (object && shadow_reach(object))
        check_not_freed(object->address + 1 + choose(shadow_reach(object)), LULL_INTERIOR_POINTER);
}

OPERATION(free_what_is_no_object, IN_THREAD, 2)
{
    const struct bank *bank = pick_bank();
    char *address = bank->base + choose(bank->size / WORD) * WORD;
    if (lull_base(address))
        return;
    lull_free(address);
    lull_status why = lull_take_error();
    bool in_cached_block = !SMALL_PLAN && why == LULL_INTERIOR_POINTER && cached_granules();
    CHECK(why == LULL_NOT_ALLOCATED || why == LULL_NOT_IN_HEAP || in_cached_block);
    check_not_freed(&model, LULL_NOT_IN_HEAP);
}

INCREMENTAL_OPERATION(give_pages_that_were_not_taken, IN_THREAD, 1)
{
    const struct bank *bank = pick_bank();
    char *page = bank->base + choose(bank->size);
    page -= (uintptr_t)page % lull_page_size();
    if (bank_around(page) && !shadow_at(page) && !model.holds_pages && !frees_are_waiting())
        CHECK_REFUSES(lull_free_pages(page, 1), LULL_NOT_ALLOCATED);
}

OPERATION(ask_for_the_impossible, IN_THREAD, 1)
{
    const struct bank *bank = pick_bank();
    CHECK_FAILS(lull_alloc(SIZE_MAX - choose(100)), LULL_TOO_LARGE);
    if (!SMALL_PLAN) {
        CHECK_FAILS(lull_heap_alloc(NULL, 1, 3 << choose(8)), LULL_BAD_ALIGNMENT);
        CHECK_REFUSES(lull_add_memory(bank->base + WORD, bank->size), LULL_OVERLAP);
    }
    CHECK_REFUSES(lull_remove_roots(&model), LULL_NOT_REGISTERED);
}
