/* Named heaps, with quotas and ties to banks. */
#include "../model.h"

enum {
    MOST_HEAPS = 6
};

static struct heap heaps[MOST_HEAPS];
static size_t heap_count;

const struct heap *pick_heap(void)
{
    size_t pick = choose(heap_count + 1);
    return pick ? &heaps[pick - 1] : NULL;
}

const struct heap *numbered_heap(size_t number)
{
    return number < heap_count ? &heaps[number] : NULL;
}

void add_a_heap(const struct bank *bank)
{
    if (heap_count == MOST_HEAPS)
        return;
    struct heap heap = {
        .quota = one_in(2) ? lull_page_size() + choose_scaled(16 * lull_page_size()) : 0,
        .bank = bank,
    };
    struct lull_heap_config config = {"heap", heap.quota, heap.bank ? heap.bank->base : NULL};
    size_t stores = model.stores;
    INTERRUPTIBLY(heap.lull = lull_heap_create(&config));
    if (heap.lull)
        heaps[heap_count++] = heap;
    else
        check_failure(SIZE_MAX, stores);
}

/* A bank that a heap names may lose its top, but must not go. */
void tie_heaps_elsewhere(const struct bank *gone, const struct bank *rest)
{
    for (struct heap *heap = heaps; heap < heaps + heap_count; heap++) {
        if (heap->bank == gone) {
            CHECK(rest);
            heap->bank = rest;
        }
    }
}

OPERATION(create_heap, IN_THREAD, 2)
{
    if (heap_count < MOST_HEAPS / 2)
        add_a_heap(one_in(2) ? pick_bank() : NULL);
}

static size_t page_of(const char *address)
{
    return (size_t)(address - arena) / lull_page_size();
}

static void check_pages_are_not_shared(void)
{
    static struct {
        size_t audit;
        const struct heap *heap;
    } pages[ARENA_BYTES / 256];
    static size_t audits;

    audits++;
    for (size_t i = 0; i < shadow_count; i++) {
        const struct shadow *shadow = shadows[i];
        if (shadow->dead || shadow->form > RAW_PAGES)
            continue;
        size_t last = page_of(shadow->address + shadow_reach(shadow));
        for (size_t page = page_of(shadow->address); page <= last; page++) {
            CHECK(pages[page].audit != audits || pages[page].heap == shadow->heap);
            pages[page].audit = audits;
            pages[page].heap = shadow->heap;
        }
    }
}

static void audit_heaps(void)
{
    size_t least[MOST_HEAPS] = {0};
    for (size_t i = 0; i < shadow_count; i++) {
        const struct shadow *shadow = shadows[i];
        if (shadow->heap) {
            least[shadow->heap - heaps] += shadow->dead ? 0 : shadow->size;
        }
    }
    for (size_t i = 0; i < heap_count; i++) {
        struct lull_heap_stats stats;
        CHECK_OK(lull_get_heap_stats(heaps[i].lull, &stats));
        CHECK_LE(least[i], stats.used);
        CHECK_LE(stats.used, stats.held);
        CHECK_EQ(stats.held % lull_page_size(), 0);
        CHECK(!heaps[i].quota || stats.held <= heaps[i].quota);
        CHECK(shadow_count || !stats.held);
    }
    if (heap_count && one_in(4))
        check_pages_are_not_shared();
}

static void start(void)
{
    heap_count = 0;
}

FEATURE(.start = start, .audit = audit_heaps)
