#include "pages.h"
#include "../heap/banks.h"
#include "../plan/incremental/allocate.h"
#include "../plan/incremental/cache.h"
#include "deferred_free.h"

enum {
    PAGES_CHECKED_AT_ONCE = 256
};

size_t lull_page_size(void)
{
    return lull_cycle.config.page_size;
}

/* 0 if that overflows. */
static size_t granules_in_pages(size_t count)
{
    unsigned shift = highest_bit(lull_page_size() | 1); /* it is 0 before lull_init */
    return count > SIZE_MAX >> shift ? 0 : granule_of(count << shift);
}

void *lull_page_from_cache(void)
{
    if (is_reentered())
        return NULL;
    const size_t granules = granule_of(lull_page_size());
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    granule page = cache_is_open(cpu) ? cache_pop(cache_of(cpu), CACHED_PAGES) : 0;
    if (page) {
        break_seal(page);
        set_owner(bank_of(page), page, RAW_OWNER);
        wide_count_add(&cache_of(cpu)->reused, granules);
    }
    unmask_local(saved);
    return address_of(page);
}

bool lull_page_to_cache(void *page)
{
    if ((word)page & (lull_page_size() - 1) || is_reentered())
        return false;
    const granule start = granule_of((word)page);
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    const struct bank *bank = cache_is_open(cpu) ? bank_of(start) : NULL;
    bool takes =
        bank && !bank->use && owner_of(bank, start) == RAW_OWNER && !cache_is_full(cache_of(cpu));
    if (takes) {
        set_owner(bank, start, CACHED_RAW_OWNER);
        RELEASE(cache_of(cpu)->filled, cache_of(cpu)->filled + granule_of(lull_page_size()));
        cache_link(cache_of(cpu), CACHED_PAGES, start);
    }
    unmask_local(saved);
    return takes;
}

static void join_raw_neighbours(struct bank *bank, struct extent run)
{
    struct extent whole = run;
    if (run.start > bank->floor &&
        lull_bitset_has(&bank->raw_ends, row_number(bank, run.start - 1))) {
        whole.start = lull_block_around(bank, run.start - 1);
        lull_bitset_remove(&bank->raw_ends, row_number(bank, run.start - 1));
        lull_block_join(bank, run.start);
    }
    if (is_raw(owner_of(bank, run.end))) {
        whole.end = block_end(bank, run.end);
        lull_block_join(bank, run.end);
    } else {
        lull_bitset_add(&bank->raw_ends, row_number(bank, run.end - 1));
    }
    block_index(bank, whole.start, whole.end);
}

static void release_cached_page(granule page);

static granule take_raw(struct request *request)
{
    granule start = lull_take_from_pool(request);
    if (start) {
        join_raw_neighbours(lull_bank_of(start), (struct extent){start, start + request->granules});
        lull_cache_takes_pages(release_cached_page);
        lull_deferred_frees_start(lull_release_pages);
    }
    return start;
}

bool lull_request_pages(struct request *request, size_t count)
{
    request_init(request, granules_in_pages(count), NO_OBJECT);
    request->alignment = granule_of(lull_page_size());
    request->owner = RAW_OWNER;
    request->take = take_raw;
    return request->granules;
}

/* Whoever names a bank cares which RAM that is. */
static struct bank *name_bank(const void *address)
{
    lull_lock();
    struct bank *bank = name_bank_at(address, NAMED_ONCE);
    lull_unlock();
    return bank;
}

static void *alloc_pages_slowly(struct request *request, size_t count, size_t alignment,
                                const void *bank)
{
    if (lull_check_thread() != LULL_OK)
        return NULL;
    if (!is_power_of_two(alignment))
        return fail(LULL_BAD_ALIGNMENT);

    if (!request->granules)
        return lull_refuse(count ? LULL_TOO_LARGE : LULL_BAD_ARGUMENT);
    request->alignment = max_of(request->alignment, granule_of(alignment));
    if (bank && !(request->only = name_bank(bank)))
        return fail(LULL_NOT_IN_HEAP);
    return lull_allocate(request);
}

static void alloc_pages_entered(void *words, const void *sp)
{
    struct request request;
    lull_request_pages(&request, argument(words, 0));
    request.sp = sp;
    leave_with_block(words, &request,
                     alloc_pages_slowly(&request, argument(words, 0), argument(words, 1),
                                        (const void *)argument(words, 2)));
}

void *lull_alloc_pages(size_t count, size_t alignment, const void *bank)
{
    bool is_plain = count == 1 && !bank && (!alignment || alignment == lull_page_size());
    void *page =
        is_plain && is_started() && !lull_port_in_handler() ? lull_page_from_cache() : NULL;
    return page ? page : ENTER(alloc_pages_entered, count, alignment, bank);
}

/* The block of raw pages around `at`, or an empty one. */
static struct extent raw_block_around(const struct bank *bank, granule at)
{
    size_t number = lull_bitset_next(&bank->raw_ends, row_number(bank, at));
    granule end = number == BITSET_NONE ? 0 : numbered_row(bank, number + 1);
    granule start = end ? lull_block_around(bank, end - 1) : 0;
    return start <= at ? (struct extent){start, end} : (struct extent){0, 0};
}

/* A page that begins a run is marked already, and its CPU may be changing the mark. */
static void begin_raw_block(struct bank *bank, granule start)
{
    if (!is_raw(owner_of(bank, start)))
        set_owner(bank, start, RAW_OWNER);
    lull_block_reserve(bank, start);
}

static void release_part(struct bank *bank, struct extent block, struct extent part)
{
    if (part.end < block.end) {
        begin_raw_block(bank, part.end);
        block_index(bank, part.end, block.end);
    } else {
        lull_bitset_remove(&bank->raw_ends, row_number(bank, block.end - 1));
    }
    if (block.start < part.start) {
        lull_block_reserve(bank, part.start);
        lull_bitset_add(&bank->raw_ends, row_number(bank, part.start - 1));
        block_index(bank, block.start, part.start);
    }
    block_index(bank, part.start, part.end);
    set_owner(bank, part.start, POOL_OWNER);
    lull_release(bank, part.start);
}

static void release_cached_page(granule page)
{
    struct bank *bank = lull_bank_of(page);
    release_part(bank, raw_block_around(bank, page),
                 (struct extent){page, page + granules_in_pages(1)});
}

/* Checks that the pages are of one run, from the one numbered `*checked` on, and releases them. It
 * stops at the one numbered `stop`, and must then be called again. */
static lull_status release_pages(void *pages, size_t count, size_t *checked, size_t stop)
{
    ASSERT_LOCKED();
    const granule start = granule_of((word)pages);
    struct bank *bank = lull_bank_of(start);
    if (!bank)
        return lull_bank_around(pages) ? LULL_NOT_ALLOCATED : LULL_NOT_IN_HEAP;
    const struct extent block = raw_block_around(bank, start);
    if ((word)pages & (lull_page_size() - 1) || !block.end ||
        owner_of(bank, start) == CACHED_RAW_OWNER)
        return LULL_NOT_ALLOCATED;
    const size_t granules = granules_in_pages(count);
    if (!granules || granules > block.end - start)
        return LULL_BAD_SIZE;
    for (const size_t step = granules_in_pages(1); *checked < min_of(count, stop); ++*checked) {
        if (is_raw(owner_of(bank, start + *checked * step)))
            return LULL_BAD_SIZE;
    }
    if (*checked == count) {
        release_part(bank, block, (struct extent){start, start + granules});
        if (count == 1)
            lull_cache_open();
    }
    return LULL_OK;
}

lull_status lull_release_pages(void *pages, size_t count)
{
    size_t checked = 1;
    return release_pages(pages, count, &checked, SIZE_MAX);
}

NOINLINE static lull_status free_pages_slowly(void *pages, size_t count)
{
    lull_status status = lull_check_thread();
    for (size_t checked = 1; status == LULL_OK;) {
        lull_lock();
        status = release_pages(pages, count, &checked, checked + PAGES_CHECKED_AT_ONCE);
        lull_unlock();
        if (checked == count)
            break;
    }
    return lull_report(status);
}

lull_status lull_free_pages(void *pages, size_t count)
{
    if (count == 1 && is_started() && !lull_port_in_handler() && lull_page_to_cache(pages))
        return LULL_OK;
    return free_pages_slowly(pages, count);
}
