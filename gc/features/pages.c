/* Raw page runs. To the rest of Lull a run is a reserved block, so nothing looks inside it. */
#include "../plan/incremental/allocate.h"

size_t lull_page_size(void)
{
    return lull_cycle.config.page_size;
}

/* 0 if that overflows. */
static size_t granules_in_pages(size_t count)
{
    unsigned shift = highest_bit(lull_page_size());
    return count > SIZE_MAX >> shift ? 0 : granule_of(count << shift);
}

void *lull_alloc_pages(size_t count, size_t alignment, const void *bank)
{
    if (lull_check_thread() != LULL_OK)
        return NULL;
    if (!is_power_of_two(alignment))
        return fail(LULL_BAD_ALIGNMENT);

    struct request request;
    request_init(&request, granules_in_pages(count), NO_OBJECT);
    if (!request.granules)
        return fail(count ? LULL_TOO_LARGE : LULL_BAD_ARGUMENT);
    request.alignment = granule_of(max_of(alignment, lull_page_size()));
    request.owner = RAW_OWNER;
    if (bank && !(request.only = lull_bank_around(bank)))
        return fail(LULL_NOT_IN_HEAP);
    return lull_allocate(&request);
}

static lull_status free_page_run(void *pages, size_t count)
{
    ASSERT_LOCKED();
    granule start = granule_of((word)pages);
    struct bank *bank = lull_bank_of(start);
    if (!bank)
        return lull_bank_around(pages) ? LULL_NOT_ALLOCATED : LULL_NOT_IN_HEAP;
    if ((word)pages % GRANULE_BYTES || !(row_non_objects(row_of(bank, start)) & bit_of(start)) ||
        *owner_of(bank, start) != RAW_OWNER)
        return LULL_NOT_ALLOCATED;
    if (block_end(bank, start) - start != granules_in_pages(count))
        return LULL_BAD_SIZE;
    *owner_of(bank, start) = POOL_OWNER;
    lull_release(bank, start);
    return LULL_OK;
}

lull_status lull_free_pages(void *pages, size_t count)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    status = free_page_run(pages, count);
    lull_unlock();
    return lull_report(status);
}
