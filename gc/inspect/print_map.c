/* A picture of the banks. Each character, or cell, stands for a power of two of pages. */
#include "../base/core.h"
#include "../memory/heap.h"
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

static bool is_buffer(const struct lull_buffer *buffer, granule start)
{
    return ACQUIRE(buffer->room) && buffer->start == start;
}

static bool is_free_chunk(const struct bank *bank, granule start)
{
    const struct lull_heap *heap = lull_heap_numbered(*owner_of(bank, start));
    return chunk_is_listed(bank, start) || is_buffer(heap ? &heap->buffer : &lull_buffer, start);
}

/* `*chunk` follows the cells along, so that no chunk is searched for. */
static void measure_cell(const struct bank *bank, granule *chunk, struct extent span,
                         struct cell *cell)
{
    granule end = min_of(span.end, bank->end);
    cell->size = end - max_of(span.start, bank->floor);
    cell->used = 0;
    cell->owner = POOL_OWNER;
    cell->role = LULL_ROLE_UNMANAGED;
    while (*chunk < end) {
        granule next = chunk_end(bank, *chunk);
        if (!is_free_chunk(bank, *chunk))
            cell->used += min_of(next, end) - max_of(*chunk, span.start);
        if (*owner_of(bank, *chunk) != POOL_OWNER)
            cell->owner = *owner_of(bank, *chunk);
        enum lull_role role = role_of_chunk(lull_core->regions, bank, *chunk);
        if (role < cell->role) /* the youngest is the rarest */
            cell->role = role;
        if (next > end)
            break;
        *chunk = next;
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
    if (cell->owner == RAW_OWNER)
        return 'R';
    if (cell->owner != POOL_OWNER)
        return heap_letter(cell->owner);
    if (!cell->used || cell->used == cell->size)
        return cell->used ? '#' : '.';
    return "0123456789"[lull_divide(lull_percent(cell->used, cell->size), 10)];
}

static void print_bank(const struct lull_sink *sink, const struct bank *bank)
{
    size_t step = granule_of(lull_core->config.page_size);
    while ((bank->end - bank->floor) / MOST_CELLS >= step)
        step *= 2;
    lull_print(sink, "bank %p-%p, %zu bytes to a character", (const void *)bank->base,
               (const void *)(bank->base + bank->size), step * GRANULE_BYTES);

    granule chunk = bank->low;
    size_t cells = 0;
    for (granule at = round_down(bank->floor, step); at < bank->end; at += step) {
        if (cells++ % CELLS_IN_A_LINE == 0)
            lull_print(sink, "\n%12zx ", (size_t)address_of(at));
        struct cell cell;
        measure_cell(bank, &chunk, (struct extent){at, at + step}, &cell);
        lull_print(sink, "%c", cell_symbol(&cell));
    }
    lull_print(sink, "\n");
}

lull_status lull_print_map(const struct lull_sink *sink)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    lull_stop_others();
    for (const struct bank *bank = lull_core->banks; bank; bank = bank->next)
        print_bank(sink, bank);
    lull_print(sink, ". free, 0-9 tenths used, # full, R raw pages");
    if (lull_core->regions)
        lull_print(sink, ", E eden, S survivor, O old, H humongous");
    const struct lull_heap *heap;
    for (unsigned owner = 1; (heap = lull_heap_numbered(owner)); owner++)
        lull_print(sink, ", %c %s", heap_letter(owner), heap->name);
    lull_print(sink, "\n");
    lull_resume_others();
    lull_unlock();
    return LULL_OK;
}
