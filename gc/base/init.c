/* Starting and stopping Lull, and giving it RAM. */
#include "../memory/space.h"
#include "../smp/hooks.h"
#include "core.h"

enum {
    LEAST_MARK_STACK = 16,
    MOST_TYPES = 1 << TYPE_INDEX_BITS,
    MOST_PAGE_SIZE = 1 << 20
};

struct core *lull_core;
struct layer *lull_layers;

/* The largest power of two in `value`, kept between two others. */
static size_t scaled(size_t value, size_t least, size_t most)
{
    return min_of((size_t)1 << highest_bit(value | least), most);
}

static lull_status configure(struct lull_config *config, const struct lull_config *given,
                             size_t pool_size)
{
    if (given)
        copy_bytes(config, given, sizeof *config);
    if (!config->page_size)
        config->page_size = scaled(pool_size / 64, ROW_BYTES, 4096);
    if (!config->mark_stack_entries)
        config->mark_stack_entries = scaled(pool_size / 1024 / sizeof(word), 32, 1 << 16);
    if (!config->max_types)
        config->max_types = scaled(pool_size / 1024, 16, 1024);
    if (!config->slice_work)
        config->slice_work = DEFAULT_SLICE_WORK;

    bool good = is_power_of_two(config->page_size) && config->page_size >= ROW_BYTES &&
                config->page_size <= MOST_PAGE_SIZE && config->max_types <= MOST_TYPES &&
                config->mark_stack_entries >= LEAST_MARK_STACK &&
                config->mark_stack_entries <= pool_size / sizeof(word);
    return good ? LULL_OK : LULL_BAD_CONFIG;
}

static lull_status check_range(word base, size_t size)
{
    if (!base || base + size < base)
        return LULL_BAD_RANGE;
    if (base % sizeof(word))
        return LULL_MISALIGNED;
    return size < sizeof(struct core) ? LULL_BANK_TOO_SMALL : LULL_OK;
}

static lull_status build_core(void *base, size_t size, const struct lull_config *config)
{
    struct core *core = base;
    size_t core_bytes = round_up(sizeof *core, GRANULE_BYTES);
    if (size < core_bytes)
        return LULL_BANK_TOO_SMALL;
    zero_pairs(core, core_bytes);
    lull_status status = configure(&core->config, config, size);
    if (status != LULL_OK)
        return status;

    size_t entries = core->config.mark_stack_entries;
    if (entries * sizeof(word) > size - core_bytes)
        return LULL_BANK_TOO_SMALL;
    marker_init(&core->marker, (word *)((char *)base + core_bytes), entries);
    lull_buffer.rounding = GRANULE_BYTES - core->config.no_spare_byte;
    lull_buffer.inline_below = DEBUG_BUILD || SEVERAL_CPUS || core->config.no_spare_byte
                                   ? 0
                                   : TILE_GRANULES * GRANULE_BYTES;
    lull_core = core;
    size_t taken = core_bytes + entries * sizeof(word);
    if ((status = lull_smp_start(&taken, size)) != LULL_OK)
        return status;
    return lull_bank_add((word)base, size, taken);
}

lull_status lull_init(void *base, size_t size, const struct lull_config *config)
{
    if (lull_core)
        return lull_report(LULL_ALREADY_STARTED);
    /* State with 64-bit counters may need more alignment than a pointer has. */
    size_t skip = -(word)base % _Alignof(struct core);
    lull_status status = check_range((word)base, size);
    if (status == LULL_OK)
        status = build_core((char *)base + skip, size - skip, config);
    if (status == LULL_OK)
        status = lull_port_start();
    if (status != LULL_OK)
        lull_shutdown();
    return lull_report(status);
}

lull_status lull_add_memory(void *base, size_t size)
{
    lull_status status = lull_check_thread();
    if (status == LULL_OK)
        status = check_range((word)base, size);
    if (status != LULL_OK)
        return lull_report(status);
    lull_lock();
    status = lull_bank_add((word)base, size, 0);
    lull_unlock();
    return lull_report(status);
}

void lull_shutdown(void)
{
    DEBUG_HOOK(lull_debug_shutdown());
    for (; lull_layers; lull_layers = lull_layers->next)
        lull_layers->active = false;
    word saved = mask();
    lull_marking = false;
    RELEASE(lull_barrier_on, false);
    lull_buffer.room = 0;
    lull_core = NULL;
    unmask(saved);
}
