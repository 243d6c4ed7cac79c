/* Starting regions, their settings, and their tables. */
#include "../incremental/allocate.h"
#include "../incremental/world.h"
#include "../plan.h"
#include "policy.h"

enum {
    LEAST_REGION_SHIFT = 11,
    MOST_REGION_SHIFT = 20,
    LEAST_REGIONS = 8,
    SMALL_POOL = 256 * 1024,
    /* A remembered set takes a 64th of its region. */
    BYTES_FOR_AN_ENTRY = 256,
    MOST_ENTRIES = 256,
    DEFAULT_PAUSE_WORK = 8192,
    DEFAULT_MARK_THRESHOLD = 45,
    DEFAULT_PROMOTION_AGE = 2,
    DEFAULT_MIXED_COLLECTIONS = 8
};

struct regions *lull_regions;

static bool are_started(void)
{
    return any_has_trait(TRAIT_MOVES_OBJECTS);
}

static size_t pool_bytes(void)
{
    size_t bytes = 0;
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        bytes += bank->size;
    return bytes;
}

/* Grows slowly with the pool, as a pause has to be long enough to evacuate a region. With 32-bit
 * pointers twice as many objects fit in one. */
static size_t default_region_size(size_t pool)
{
    unsigned least = LEAST_REGION_SHIFT + (pool >= SMALL_POOL);
    size_t shift = max_of(lull_divide(highest_bit(pool) + 13, 3), least) - (WORD_BITS == 32);
    return (size_t)1 << max_of(shift, LEAST_REGION_SHIFT);
}

static bool fill_in(struct lull_region_config *config, const struct lull_region_config *given,
                    size_t region_size)
{
    for (size_t i = 0; i < sizeof *config; i++)
        ((volatile uint8_t *)config)[i] = given ? ((const uint8_t *)given)[i] : 0;
    size_t pool = pool_bytes();
    if (!config->region_size)
        config->region_size = region_size ? region_size : default_region_size(pool);
    if (!config->pause_work)
        config->pause_work = DEFAULT_PAUSE_WORK;
    if (!config->mark_threshold)
        config->mark_threshold = DEFAULT_MARK_THRESHOLD;
    if (!config->promotion_age)
        config->promotion_age = DEFAULT_PROMOTION_AGE;
    if (!config->mixed_collections)
        config->mixed_collections = DEFAULT_MIXED_COLLECTIONS;

    size_t size = config->region_size;
    return is_power_of_two(size) && size >> LEAST_REGION_SHIFT && size <= 1 << MOST_REGION_SHIFT &&
           size <= pool / LEAST_REGIONS && (!region_size || size == region_size) &&
           config->mark_threshold <= 100 && config->promotion_age <= LULL_MAX_PROMOTION_AGE &&
           config->mixed_collections <= UINT16_MAX;
}

/* The sizes of a zone's tables, which follow it in one reserved block. */
struct zone_layout {
    size_t regions;
    size_t card_words;
    size_t region_words;
    size_t zeroed_bytes; /* all but the remembered sets */
    size_t bytes;
};

static void lay_out_zone(const struct regions *all, const struct bank *bank,
                         struct zone_layout *layout)
{
    size_t size = region_granules(all);
    layout->regions = (round_up(bank->end, size) - round_down(bank->floor, size)) >> all->shift;
    layout->card_words = lull_bitset_words(layout->regions * (size / CARD_GRANULES));
    layout->region_words = lull_bitset_words(layout->regions);
    size_t words = CARD_SETS * layout->card_words + 2 * layout->region_words;
    layout->zeroed_bytes = round_up(sizeof(struct zone) + layout->regions * sizeof(struct region) +
                                        words * sizeof(word),
                                    GRANULE_BYTES);
    layout->bytes = layout->zeroed_bytes + layout->regions * all->capacity * sizeof(uint32_t);
}

static void add_zone(struct regions *all, struct bank *bank, struct zone *zone,
                     const struct zone_layout *layout)
{
    zone->bank = bank;
    zone->floor = bank->floor;
    zone->extent = bank->end - bank->floor;
    zone->first = round_down(bank->floor, region_granules(all));
    zone->span = layout->regions << all->shift;
    zone->regions = (struct region *)(zone + 1);
    zone->remembered = (uint32_t *)((char *)zone + layout->zeroed_bytes);
    word *at = (word *)(zone->regions + layout->regions);
    for (size_t set = 0; set < CARD_SETS; set++)
        at = lull_bitset_place(&zone->cards[set], at, zone->span / CARD_GRANULES);
    at = lull_bitset_place(&zone->unowned, at, layout->regions);
    lull_bitset_place(&zone->changed, at, layout->regions);
    for (size_t number = 0; number < layout->regions; number++)
        set_add(&zone->unowned, number);

    struct zone *SHARED *link = &all->zones;
    for (; *link; link = &(*link)->next)
        zone->first_card += (*link)->span / CARD_GRANULES;
    compiler_fence(); /* a barrier that finds the zone finds it whole */
    *link = zone;
    all->own_bytes += layout->bytes;
    all->card_bytes +=
        layout->bytes - layout->zeroed_bytes + CARD_SETS * layout->card_words * sizeof(word);
}

bool lull_zones_adopt(struct regions *all)
{
    ASSERT_LOCKED();
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if (zone_of(all, bank))
            continue;
        struct zone_layout layout;
        lay_out_zone(all, bank, &layout);
        struct zone *zone = lull_take_record(layout.bytes);
        if (!zone)
            return false;
        zero_pairs(zone, layout.zeroed_bytes);
        add_zone(all, bank, zone, &layout);

        /* Stores into the bank's objects have so far marked no cards. */
        for (enum side side = 0; are_started() && side <= LARGE_SIDE; side++) {
            struct extent used = {side == SMALL_SIDE ? bank->wild.end : bank->floor,
                                  side == SMALL_SIDE ? bank->end : bank->wild.start};
            if (length_of(used)) {
                lull_cards_add(zone, TO_YOUNG, used.start, used.end);
                lull_cards_add(zone, DIRTY, used.start, used.end);
            }
        }
    }
    return true;
}

static bool find_regions(struct extension *self, void *event)
{
    struct space_query *query = event;
    query->space = &((struct regions *)self)->space.space;
    return query->owner == REGION_OWNER;
}

static void recycle_in_region(struct space *space, struct bank *bank, granule start, granule end)
{
    (void)space;
    lull_region_recycle(bank, start, end);
}

static const struct extension_ops region_ops = {
    .name = "regions",
    .rank = RANK_WEAK, /* so that handlers' reserves get idle time first */
    .traits = TRAIT_MOVES_OBJECTS,
    .on = {[HOOK_FIND_SPACE] = find_regions,
           [HOOK_STORED] = lull_regions_stored,
           [HOOK_BARRIER_LOST] = lull_regions_barrier_lost,
           [HOOK_CYCLE_BEGINS] = lull_regions_cycle_begins,
           [HOOK_PAUSE_ENDS] = lull_regions_pause_ends,
           [HOOK_IDLE] = lull_regions_idle,
           [HOOK_EXHAUSTED] = lull_regions_make_room,
           [HOOK_NEW] = lull_regions_new,
           [HOOK_PLACE_TYPED] = lull_regions_place,
           [HOOK_RECORD_ADDED] = lull_regions_record_added},
};

static void make_space(struct regions *all, size_t classes)
{
    struct space *space = &all->space.space;
    space->lists.first = (granule *)(all + 1);
    space->lists.last_class = (uint8_t)(classes - 1);
    space->buffers = all->buffers;
    space->buffer_count = LULL_COUNT(all->buffers);
    space->recycle = recycle_in_region;
    all->space.role = lull_regions_role;
    all->space.count = lull_regions_count;
}

static struct regions *make_regions(const struct lull_region_config *config)
{
    size_t granules = granule_of(config->region_size);
    size_t classes = size_class_of(granules) + 1;
    size_t entries = min_of(max_of(lull_cycle.config.mark_stack_entries / 4, 16), 1024);
    size_t bytes = sizeof(struct regions) + (classes + entries) * sizeof(granule);
    struct regions *all = lull_allocate_record(bytes);
    if (!all)
        return NULL;
    make_space(all, classes);
    copy_bytes(&all->config, config, sizeof *config);

    all->stack = all->space.space.lists.first + classes;
    all->stack_entries = entries;
    all->own_bytes = bytes;

    all->shift = highest_bit(granules);
    all->capacity = min_of(config->region_size / BYTES_FOR_AN_ENTRY, MOST_ENTRIES);
    while (pool_bytes() / LULL_CARD_SIZE >> all->coarse_shift > all->capacity * 32)
        all->coarse_shift++;
    return all;
}

/* Needs the lock. So does taking a region, so every CPU has the barrier on before there is one. */
static void publish(struct regions *all)
{
    lull_costs_init(all);
    lull_payback_start(all);
    all->cycles_seen = lull_cycle.counters.cycles;
    lull_regions = all;
    lull_extend(&all->extension, &region_ops, 0);
    word saved = mask();
    buffers_admit(lull_gate.stack_low, lull_gate.stack_size);
    unmask(saved);
    lull_world_synchronize();
    if (lull_types_divert() & LEADS_OUTWARD)
        all->outward = true;
    lull_policy_update(all);
}

static lull_status install(struct regions *all)
{
    lull_status status = are_started() ? LULL_ALREADY_STARTED : LULL_OK;
    if (status == LULL_OK && !lull_zones_adopt(all)) {
        lull_plan_collect(true);
        status = lull_zones_adopt(all) ? LULL_OK : LULL_NO_MEMORY;
    }
    if (status == LULL_OK) {
        publish(all);
        return LULL_OK;
    }
    for (struct zone *next; all->zones; all->zones = next) {
        next = all->zones->next;
        lull_free_record(all->zones);
    }
    lull_free_record(all);
    return status;
}

lull_status lull_regions_start(const struct lull_region_config *config)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    struct lull_region_config whole;
    if (are_started())
        return lull_report(LULL_ALREADY_STARTED);
    if (!fill_in(&whole, config, 0))
        return lull_report(LULL_BAD_CONFIG);
    struct regions *all = make_regions(&whole);
    if (!all)
        return reported_error();
    lull_lock();
    status = install(all);
    lull_unlock();
    return lull_report(status);
}

lull_status lull_regions_check(lull_status checked)
{
    return checked != LULL_OK || are_started() ? checked : lull_report(LULL_NOT_STARTED);
}

lull_status lull_get_region_config(struct lull_region_config *config)
{
    lull_status status =
        config ? lull_regions_check(lull_check_reader()) : lull_report(LULL_BAD_ARGUMENT);
    if (status != LULL_OK)
        return status;
    bool took = lock_unless_held();
    copy_bytes(config, &the_regions()->config, sizeof *config);
    unlock_if(took);
    return LULL_OK;
}

lull_status lull_set_region_config(const struct lull_region_config *wanted)
{
    lull_status status =
        wanted ? lull_regions_check(lull_check_thread()) : lull_report(LULL_BAD_ARGUMENT);
    if (status != LULL_OK)
        return status;
    struct regions *all = the_regions();
    struct lull_region_config config;
    if (!fill_in(&config, wanted, all->config.region_size))
        return lull_report(LULL_BAD_CONFIG);
    lull_lock();
    copy_bytes(&all->config, &config, sizeof config);
    lull_costs_aim(all);
    lull_allocation_stop(all); /* a buffer would serve allocations that `stress` is meant to see */
    lull_policy_update(all);
    lull_unlock();
    return LULL_OK;
}
