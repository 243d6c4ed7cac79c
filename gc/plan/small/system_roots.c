/* Plain roots that the port finds anew in each collection. */
#include "system_roots.h"
#include "mark.h"
#include <lull/internal/system_roots.h>

static const struct lull_system_roots *system_port;

void lull_set_system_roots(const struct lull_system_roots *roots)
{
    system_port = roots;
}

/* Marks from the words of one aligned piece, and returns where that ends. */
static word mark_system_copy(struct small_heap *heap, word at, word end)
{
    word copy[LULL_SYSTEM_COPY_BYTES / sizeof(word)];
    size_t bytes = min_of(end - at, sizeof copy - at % sizeof copy);
    if (system_port->copy(copy, at, bytes)) {
        for (size_t i = 0; i < bytes / sizeof(word); i++) {
            lull_small_mark(heap, copy[i]);
            *(volatile word *)&copy[i] = 0; /* or a later frame could show it to a scan */
        }
    }
    return at + bytes;
}

static void mark_system_range(const struct lull_system_range *range, void *arg)
{
    struct small_heap *heap = arg;
    if (!range->fleeting) {
        lull_small_scan(heap, range->start, range->end);
        return;
    }
    word pool = (word)heap;
    word end = round_down(range->end, sizeof(word));
    for (word at = round_up(range->start, sizeof(word)); at < end;) {
        if (at - pool < heap->size)
            at = pool + heap->size;
        else
            at = mark_system_copy(heap, at, at < pool ? min_of(pool, end) : end);
    }
}

void lull_small_scan_system(struct small_heap *heap)
{
    if (system_port)
        system_port->each(mark_system_range, heap);
}
