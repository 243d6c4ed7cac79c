#include "heap.h"
#include "../base/core.h"
#include "../object/allocate.h"

struct heap_table {
    struct named_heaps seam;
    struct extension extension;
    unsigned count;
    struct lull_heap *heaps[LULL_MAX_HEAPS];
};

static struct heap_table *heap_table(void)
{
    return (struct heap_table *)lull_core->heaps;
}

static size_t page_granules(void)
{
    return granule_of(lull_core->config.page_size);
}

struct lull_heap *lull_heap_numbered(unsigned owner)
{
    const struct heap_table *table = heap_table();
    return table && owner - 1 < ACQUIRE(table->count) ? table->heaps[owner - 1] : NULL;
}

static struct holes *heap_holes(uint8_t owner)
{
    return owner == REGION_OWNER ? &lull_core->regions->holes : &lull_heap_numbered(owner)->holes;
}

/* Lists a new hole, less the whole pages in it, which go back to the pool. */
static void recycle_in_heap(struct bank *bank, granule start, granule end)
{
    struct lull_heap *heap = lull_heap_numbered(*owner_of(bank, start));
    if (!heap) {
        lull_core->regions->recycle(bank, start, end);
        return;
    }
    granule first = round_up(start, page_granules());
    granule last = round_down(end, page_granules());
    if (first >= last) {
        lull_list(bank, &heap->holes, start, end);
        return;
    }

    if (last < end) {
        lull_chunk_begin(bank, last, heap->owner, HOLE);
        lull_list(bank, &heap->holes, last, end);
    }
    lull_chunk_begin(bank, first, POOL_OWNER, HOLE);
    chunk_note(bank, first, last);
    if (start < first)
        lull_list(bank, &heap->holes, start, first);
    struct extent hole = lull_merge(bank, first);
    lull_list(bank, &bank->holes, hole.start, hole.end);
    heap->held -= last - first;
}

/* A buffer would keep its page from going back. */
static void retire_buffers(struct extension *self)
{
    (void)self;
    for (unsigned i = 0; i < heap_table()->count; i++)
        lull_buffer_retire(&heap_table()->heaps[i]->buffer);
}

/* A quota is far smaller than the pool, whose pacing would notice too late. */
static void count_pages(struct lull_heap *heap, size_t granules)
{
    heap->held += granules;
    heap->taken += granules;
    if (heap->taken > (heap->quota - heap->held) / 2) {
        heap->taken = 0;
        lull_request_cycle();
    }
}

/* Takes new pages with the object at their start, and keeps what is left of the last. */
static granule take_pages(struct lull_heap *heap, struct request *request)
{
    struct request pages;
    request_init(&pages, round_up(request->granules, page_granules()), HOLE);
    if (pages.granules > heap->quota - heap->held) {
        request->why = LULL_OVER_QUOTA;
        return 0;
    }
    pages.alignment = max_of(request->alignment, page_granules());
    pages.kind = request->kind;
    pages.owner = heap->owner;
    pages.thorough = request->thorough;
    pages.only = heap->only;
    granule start = lull_take_from_pool(&pages);
    request->why = pages.why;
    if (!start)
        return 0;

    count_pages(heap, pages.granules);
    if (request->granules < pages.granules) {
        struct bank *bank = lull_bank_of(start);
        granule end = start + request->granules;
        lull_chunk_split(bank, start, end, start + pages.granules);
    }
    return start;
}

static granule take_from_heap(struct request *request)
{
    struct lull_heap *heap = lull_heap_numbered(request->owner);
    granule start = lull_take_hole(&heap->holes, request);
    if (!start && ACQUIRE(heap->buffer.room)) { /* its last granules may be just enough */
        lull_buffer_retire(&heap->buffer);
        start = lull_take_hole(&heap->holes, request);
    }
    return start ? start : take_pages(heap, request);
}

void lull_heap_direct(struct request *request, struct lull_heap *heap)
{
    if (heap) {
        request->owner = heap->owner;
        request->buffer = &heap->buffer;
        request->take = take_from_heap;
    }
}

bool lull_make_heap_table(void)
{
    struct heap_table *table = lull_allocate_own(sizeof *table);
    if (!table)
        return false;
    table->seam.holes = heap_holes;
    table->seam.recycle = recycle_in_heap;
    table->extension.begin = retire_buffers;

    lull_lock();
    if (lull_core->heaps) { /* another thread was quicker */
        lull_free_own(table);
    } else {
        lull_core->heaps = &table->seam;
        lull_extend(&table->extension);
    }
    lull_unlock();
    return true;
}

struct lull_heap *lull_heap_create(const struct lull_heap_config *config)
{
    if (lull_check_thread() != LULL_OK)
        return NULL;
    if (!config || !config->name || (config->quota && config->quota < lull_core->config.page_size))
        return fail(LULL_BAD_ARGUMENT);
    struct bank *only = lull_bank_around(config->bank);
    if (config->bank && !only)
        return fail(LULL_NOT_IN_HEAP);
    if (!heap_table() && !lull_make_heap_table())
        return NULL;

    /* A hole of two pages has a whole one in it, so a heap never lists one. */
    size_t classes = hole_class(2 * page_granules()) + 1;
    struct lull_heap *heap = lull_allocate_own(sizeof *heap + classes * sizeof(granule));
    if (!heap)
        return NULL;
    heap->holes.first = (granule *)(heap + 1);
    heap->name = config->name;
    heap->only = only;
    heap->quota = config->quota ? granule_of(config->quota) : SIZE_MAX;

    struct heap_table *table = heap_table();
    lull_lock();
    if (table->count < LULL_MAX_HEAPS) {
        unsigned owner = table->count + 1;
        table->heaps[owner - 1] = heap;
        heap->owner = (uint8_t)owner;
        RELEASE(table->count, owner);
    } else {
        lull_free_own(heap);
        heap = fail(LULL_TOO_MANY_HEAPS);
    }
    lull_unlock();
    return heap;
}
