/* What the shadow model adds for the small plan: its settings, handlers in the middle of marking,
 * and an exact account of the memory in use. */
#include "../../model/model.h"

enum {
    MOST_RECORD_BYTES = 4 * 2 * GRANULE /* for the model's root ranges */
};

/* Marking calls no port function, so the simulated machine would never interrupt it. The linker's
 * --wrap puts these around the scan of each root and of each object. */
uintptr_t __real_lull_small_scan(void *heap, uintptr_t start, uintptr_t end);
uintptr_t __wrap_lull_small_scan(void *heap, uintptr_t start, uintptr_t end);
uintptr_t __real_lull_small_block_end(const void *heap, uintptr_t start);
uintptr_t __wrap_lull_small_block_end(const void *heap, uintptr_t start);
void __real_lull_small_drain(void *heap);
void __wrap_lull_small_drain(void *heap);

static void offer_interrupt(void)
{
    lull_port_unmask(lull_port_mask());
}

uintptr_t __wrap_lull_small_scan(void *heap, uintptr_t start, uintptr_t end)
{
    offer_interrupt();
    return __real_lull_small_scan(heap, start, end);
}

uintptr_t __wrap_lull_small_block_end(const void *heap, uintptr_t start)
{
    offer_interrupt();
    return __real_lull_small_block_end(heap, start);
}

void __wrap_lull_small_drain(void *heap)
{
    tally.remarks += model.config.promises && sim.masked;
    __real_lull_small_drain(heap);
}

static void configure(struct lull_config *config)
{
    config->promises = one_in(2) ? LULL_HANDLERS_HIDE_NO_POINTERS : 0;
    config->start_after = one_in(4) ? choose_scaled(4 << 10) : 0;
}

static void audit_usage(void)
{
    size_t in_objects = 0;
    for (size_t i = 0; i < shadow_count; i++) {
        if (shadows[i]->form < RAW_PAGES)
            in_objects += shadows[i]->size + !model.config.no_spare_byte;
    }
    CHECK_LE(stats_now().used - in_objects, MOST_RECORD_BYTES);
}

static void tidy(void)
{
    struct lull_stats stats = stats_now();
    CHECK_EQ(stats.used, 0);
    CHECK_EQ(stats.largest_free + !model.config.no_spare_byte, stats.free);
}

FEATURE(.configure = configure, .audit = audit_usage, .tidy = tidy)
