/* A picture of the banks. Each character, or cell, stands for a power of two of pages. */
#include "../base/print.h"
#include "../features/named_heap.h"
#include "../heap/cache.h"
#include "../plan/generational/space.h"
#include "../plan/incremental/cycle.h"
#include "../plan/incremental/world.h"
#include "../sync/context.h"
#include "units.h"
#include <lull/report.h>

enum {
    CELLS_IN_A_LINE = 64,
    MOST_CELLS = 16 * CELLS_IN_A_LINE
};

struct cell {
    size_t size; /* the part of it that can hold objects */
    size_t used;
    uint8_t owner;       /* of any of it that is not the pool's */
    enum lull_role role; /* of any of it that has one */
};

/* `*block` follows the cells along, so that no block is searched for. */
static void measure_cell(const struct bank *bank, granule *block, struct extent span,
                         struct cell *cell)
{
    granule end = min_of(span.end, bank->end);
    cell->size = end - max_of(span.start, bank->floor);
    cell->used = 0;
    cell->owner = POOL_OWNER;
    cell->role = LULL_ROLE_UNMANAGED;
    while (*block < end) {
        granule next = block_end(bank, *block);
        if (block_is_object(bank, *block) ? !lull_is_cached(bank, *block)
                                          : !lull_block_is_unused(bank, *block))
            cell->used += min_of(next, end) - max_of(*block, span.start);
        if (owner_of(bank, *block) != POOL_OWNER)
            cell->owner = owner_of(bank, *block);
        enum lull_role role = role_of_block(bank, *block);
        if (role < cell->role) /* show the youngest role, which is the rarest */
            cell->role = role;
        if (next > end)
            break;
        *block = next;
    }
}

static char heap_letter(unsigned owner)
{
    return "abcdefghijklmnopqrstuvwxyzABCD"[owner - 1];
}
_Static_assert(LULL_MAX_HEAPS == 30, "a letter for each");

static char cell_symbol(const struct cell *cell)
{
    if (cell->role != LULL_ROLE_UNMANAGED)
        return ".ESOH"[cell->role];
    if (is_raw(cell->owner))
        return 'R';
    if (cell->owner == UNCOLLECTABLE_OWNER)
        return 'U';
    if (cell->owner != POOL_OWNER)
        return heap_letter(cell->owner);
    if (!cell->used || cell->used == cell->size)
        return cell->used ? '#' : '.';
    return "0123456789"[lull_divide(lull_percent(cell->used, cell->size), 10)];
}

static void print_bank(const struct lull_sink *sink, const struct bank *bank)
{
    size_t step = granule_of(lull_cycle.config.page_size);
    while ((bank->end - bank->floor) / MOST_CELLS >= step)
        step *= 2;
    lull_print(sink, "bank %p-%p, %zu bytes to a character", (const void *)bank->base,
               (const void *)(bank->base + bank->size), step * GRANULE_BYTES);

    granule block = bank->floor;
    size_t cells = 0;
    for (granule at = round_down(bank->floor, step); at < bank->end; at += step) {
        if (cells++ % CELLS_IN_A_LINE == 0)
            lull_print(sink, "\n%12zx ", (size_t)address_of(at));
        struct cell cell;
        measure_cell(bank, &block, (struct extent){at, at + step}, &cell);
        lull_print(sink, "%c", cell_symbol(&cell));
    }
    lull_print(sink, "\n");
}

lull_status lull_print_map(const struct lull_sink *sink)
{
    if (!is_sink(sink))
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    lull_world_stop();
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        print_bank(sink, bank);
    lull_print(sink, ". free, 0-9 tenths used, # full, R raw pages");
    if (lull_space_of(UNCOLLECTABLE_OWNER))
        lull_print(sink, ", U uncollectable");
    if (region_space())
        lull_print(sink, ", E eden, S survivor, O old, H humongous");
    const struct lull_heap *heap;
    for (unsigned owner = 1; (heap = heap_numbered(owner)); owner++)
        lull_print(sink, ", %c %s", heap_letter(owner), heap->name);
    lull_print(sink, "\n");
    lull_world_resume();
    lull_unlock();
    return LULL_OK;
}
