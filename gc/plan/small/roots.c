/* Root ranges. */
#include "allocate.h"
#include "mark.h"
#include <lull/internal/start.h>
#include <lull/roots.h>

/* Stacks inside a range are left out: they may be guarded, or stale below the stack pointer. Both
 * lists are sorted, so a stack that lies below one range is never looked at again. */
void lull_small_scan_ranges(struct small_heap *heap)
{
    lull_port_find_roots(heap->libc_heap);
    lull_small_scan(heap, heap->libc_heap[0], heap->libc_heap[1]);

    const struct lull_thread *first = heap->mutators;
    for (const struct root_range *range = heap->ranges; range; range = range->next) {
        word at = range->start;
        while (first && (word)first->stack_low < at)
            first = first->lull_private.next;
        for (const struct lull_thread *inside = first;
             inside && (word)inside->stack_high <= range->end; inside = inside->lull_private.next)
            at = max_of(lull_small_scan(heap, at, (word)inside->stack_low),
                        (word)inside->stack_high);
        lull_small_scan(heap, at, range->end);
    }
}

/* The link to the first range that starts at `start` or above. */
static struct root_range **link_for(word start)
{
    struct root_range **link = &lull_small_heap->ranges;
    while (*link && (*link)->start < start)
        link = &(*link)->next;
    return link;
}

struct record {
    void *block;
    lull_status status;
};

static void take_record(void *arg, const void *sp)
{
    struct record *record = arg;
    size_t granules = granule_of(round_up(sizeof(struct root_range), GRANULE_BYTES));
    record->status = lull_small_take(granules, NO_OBJECT, &record->block, sp);
}

/* Taking the record may collect, and the range may already hold the only pointers. So a record on
 * the stack stands in for it meanwhile, which no one else can see under the lock. */
static lull_status link_range(word start, word end)
{
    struct root_range **link = link_for(start);
    struct root_range *next = *link;
    struct root_range meanwhile;
    meanwhile.next = next;
    meanwhile.start = start;
    meanwhile.end = end;
    *link = &meanwhile;

    struct record record = {next, LULL_OK};
    lull_cpu_spill(take_record, &record);
    lull_status status = record.status;
    struct root_range *range = *link = record.block;
    if (status == LULL_OK) {
        range->next = next;
        range->start = start;
        range->end = end;
    }
    return status;
}

lull_status lull_add_root_range(const void *start, size_t size)
{
    lull_status status = INSIST_ON_THREAD("lull_add_root_range");
    if (status != LULL_OK)
        return status;
    if ((!start && size) || (word)start + size < (word)start)
        return lull_report(LULL_BAD_RANGE);
    lull_lock();
    status = link_range((word)start, (word)start + size);
    lull_unlock();
    return lull_report(status);
}

lull_status lull_remove_roots(const void *start)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct root_range **link = link_for((word)start);
    struct root_range *range = *link;
    bool found = range && range->start == (word)start;
    if (found) {
        *link = range->next;
        if (in_heap(lull_small_heap, granule_of((word)range)))
            lull_small_release(lull_small_heap, granule_of((word)range));
    }
    lull_unlock();
    return lull_report(found ? LULL_OK : LULL_NOT_REGISTERED);
}

bool lull_plan_is_in_a_root(const void *address)
{
    const struct root_range *range = lull_small_heap->ranges;
    while (range && (word)address - range->start >= range->end - range->start)
        range = range->next;
    return range != NULL;
}
