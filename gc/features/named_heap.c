#include "named_heap.h"
#include "../heap/banks.h"
#include "../plan/incremental/allocate.h"

struct heap_table {
    struct extension extension;
    unsigned count;
    struct lull_heap *heaps[LULL_MAX_HEAPS];
};

static size_t page_granules(void)
{
    return granule_of(lull_cycle.config.page_size);
}

static bool find_heap(struct extension *self, void *event)
{
    const struct heap_table *table = (const struct heap_table *)self;
    struct space_query *query = event;
    if (query->owner > ACQUIRE(table->count))
        return false;
    query->space = &table->heaps[query->owner - 1]->space;
    return true;
}

/* Lists a new free block, less the whole pages in it, which go back to the pool. */
static void recycle_in_heap(struct space *space, struct bank *bank, granule start, granule end)
{
    struct lull_heap *heap = (struct lull_heap *)space;
    granule first = round_up(start, heap->unit);
    granule last = round_down(end, heap->unit);
    if (first >= last) {
        lull_list(bank, start, end);
        return;
    }

    if (last < end) {
        lull_block_begin(bank, last, heap->owner, NO_OBJECT);
        lull_list(bank, last, end);
    }
    lull_block_begin(bank, first, POOL_OWNER, NO_OBJECT);
    block_index(bank, first, last);
    if (start < first)
        lull_list(bank, start, first);
    struct extent merged = lull_merge(bank, first);
    lull_list(bank, merged.start, merged.end);
    heap->held -= last - first;
}

/* An allocation buffer would keep its page from returning to the pool. */
static bool retire_buffers(struct extension *self, void *event)
{
    (void)event;
    struct heap_table *table = (struct heap_table *)self;
    for (unsigned i = 0; i < table->count; i++)
        lull_buffer_retire(&table->heaps[i]->buffer);
    return false;
}

/* Requests cycles as the quota fills. The pacer watches only the pool, and would start them too
 * late. */
static void count_pages(struct lull_heap *heap, size_t granules)
{
    heap->held += granules;
    heap->taken += granules;
    if (heap->taken > (heap->quota - heap->held) / 2) {
        heap->taken = 0;
        pacer_request_cycle();
    }
}

/* Takes new pages with the object at their start, and keeps what is left of the last. */
static granule take_pages(struct lull_heap *heap, struct request *request)
{
    struct request pages;
    request_init(&pages, round_up(request->granules, heap->unit), NO_OBJECT);
    if (pages.granules > heap->quota - heap->held) {
        request->why = LULL_OVER_QUOTA;
        return 0;
    }
    pages.alignment = max_of(request->alignment, heap->unit);
    pages.kind = request->kind;
    pages.owner = heap->owner;
    pages.thorough = request->thorough;
    pages.sparing = request->sparing;
    pages.only = heap->only;
    granule start = lull_take_from_pool(&pages);
    request->why = pages.why;
    if (!start)
        return 0;

    count_pages(heap, pages.granules);
    if (request->granules < pages.granules) {
        struct bank *bank = lull_bank_of(start);
        granule end = start + request->granules;
        lull_block_split(bank, start, end, start + pages.granules);
    }
    return start;
}

/* A unit that is less than a page would make too short a buffer, so this takes several, and cuts
 * the object from their top. */
static granule take_with_buffer(struct lull_heap *heap, const struct request *request)
{
    struct request units;
    request_init(&units, round_down(min_of(lull_pool.buffer_limit + 1, TILE_GRANULES), heap->unit),
                 NO_OBJECT);
    units.alignment = heap->unit;
    units.owner = heap->owner;
    units.sparing = true;
    granule reserved = units.granules >= 4 * request->granules ? lull_take_from_pool(&units) : 0;
    if (!reserved)
        return 0;
    struct bank *bank = lull_bank_of(reserved);
    const granule start = reserved + units.granules - request->granules;
    count_pages(heap, units.granules);
    DEBUG_HOOK(lull_debug_take(start, request->granules, request->kind));
    lull_block_begin(bank, start, heap->owner, request->kind);
    lull_buffer_fill(&heap->buffer, bank, reserved, start - reserved);
    return start;
}

static granule take_from_heap(struct request *request)
{
    struct lull_heap *heap = (struct lull_heap *)lull_space_of(request->owner);
    granule start = lull_take_from_lists(&heap->space.lists, request);
    if (!start && ACQUIRE(heap->buffer.room)) { /* its last granules may be just enough */
        lull_buffer_retire(&heap->buffer);
        start = lull_take_from_lists(&heap->space.lists, request);
    }
    if (!start && request->buffer && heap->unit < page_granules())
        start = take_with_buffer(heap, request);
    return start ? start : take_pages(heap, request);
}

static bool annex_units(struct space *space, struct bank *bank, granule start, size_t granules)
{
    struct lull_heap *heap = (struct lull_heap *)space;
    struct request units;
    request_init(&units, round_up(granules, heap->unit), NO_OBJECT);
    units.owner = heap->owner;
    if (units.granules > heap->quota - heap->held || !lull_take_at(bank, start, &units))
        return units.why == LULL_OK;
    pool_count(0, units.granules); /* only objects count as allocated */
    count_pages(heap, units.granules);
    DEBUG_HOOK(lull_debug_release(bank, start));
    struct extent gap = lull_merge(bank, start);
    lull_list(bank, gap.start, gap.end);
    return true;
}

static void direct_to_heap(struct space *space, struct request *request)
{
    struct lull_heap *heap = (struct lull_heap *)space;
    request->owner = heap->owner;
    request->buffer = &heap->buffer;
    request->take = take_from_heap;
}

static const struct extension_ops table_ops = {
    .name = "named heaps",
    .on = {[HOOK_FIND_SPACE] = find_heap, [HOOK_CYCLE_BEGINS] = retire_buffers},
};

struct lull_heap *lull_heap_make(size_t unit)
{
    /* A free block of two units has a whole one in it, which goes back to the pool. */
    size_t classes = size_class_of(2 * unit) + 1;
    struct lull_heap *heap = lull_allocate_record(sizeof *heap + classes * sizeof(granule));
    if (!heap)
        return NULL;
    heap->space.lists.first = (granule *)(heap + 1);
    heap->space.lists.last_class = (uint8_t)(classes - 1);
    heap->space.buffers = &heap->buffer;
    heap->space.buffer_count = 1;
    heap->space.recycle = recycle_in_heap;
    heap->space.direct = direct_to_heap;
    heap->space.annex = annex_units;
    heap->unit = unit;
    return heap;
}

struct lull_heap *lull_heap_create(const struct lull_heap_config *config)
{
    if (lull_check_thread() != LULL_OK)
        return NULL;
    if (!config || !config->name || (config->quota && config->quota < lull_cycle.config.page_size))
        return fail(LULL_BAD_ARGUMENT);
    lull_lock();
    struct bank *only = config->bank ? name_bank_at(config->bank, NAMED_BY_A_HEAP) : NULL;
    lull_unlock();
    if (config->bank && !only)
        return fail(LULL_NOT_IN_HEAP);
    struct heap_table *table = lull_extension_start(&table_ops, sizeof *table, 0);
    if (!table)
        return NULL;

    struct lull_heap *heap = lull_heap_make(page_granules());
    if (!heap)
        return NULL;
    heap->name = config->name;
    heap->only = only;
    heap->quota = config->quota ? granule_of(config->quota) : SIZE_MAX;

    lull_lock();
    if (table->count < LULL_MAX_HEAPS) {
        unsigned owner = table->count + 1;
        table->heaps[owner - 1] = heap;
        heap->owner = (uint8_t)owner;
        RELEASE(table->count, owner);
    } else {
        lull_free_record(heap);
        heap = fail(LULL_TOO_MANY_HEAPS);
    }
    lull_unlock();
    return heap;
}
