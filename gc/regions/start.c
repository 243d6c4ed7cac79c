/* Starting regions, their settings, and their tables. */
#include "../collect/cycle.h"
#include "../memory/heap.h"
#include "../object/allocate.h"
#include "../smp/hooks.h"
#include "policy.h"
#include <lull/store.h>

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

static size_t pool_bytes(void)
{
    size_t bytes = 0;
    for (const struct bank *bank = lull_core->banks; bank; bank = bank->next)
        bytes += bank->size;
    return bytes;
}

/* It grows slowly, as a pause has to be long enough to empty a region. With 32-bit pointers twice
 * as many objects fit in one. */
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

/* Where a zone's tables lie after it, and in all how long they are. */
struct plan {
    size_t regions;
    size_t card_words;
    size_t region_words;
    size_t zeroed_bytes; /* all but the remembered sets */
    size_t bytes;
};

static void plan_zone(const struct regions *all, const struct bank *bank, struct plan *plan)
{
    struct rowset shape;
    size_t size = region_granules(all);
    plan->regions = (round_up(bank->end, size) - round_down(bank->floor, size)) >> all->shift;
    plan->card_words = lull_rowset_shape(&shape, plan->regions * (size / CARD_GRANULES));
    plan->region_words = lull_rowset_shape(&shape, plan->regions);
    size_t words = CARD_SETS * plan->card_words + 2 * plan->region_words;
    plan->zeroed_bytes =
        round_up(sizeof(struct zone) + plan->regions * sizeof(struct region) + words * sizeof(word),
                 GRANULE_BYTES);
    plan->bytes = plan->zeroed_bytes + plan->regions * all->capacity * sizeof(uint32_t);
}

static word *lay_out_set(struct rowset *set, word *at, size_t count)
{
    set->tree = at;
    return at + lull_rowset_shape(set, count);
}

/* Objects that are there already may point into regions, if there have been any. */
static void add_zone(struct regions *all, struct bank *bank, struct zone *zone,
                     const struct plan *plan)
{
    zone->bank = bank;
    zone->floor = bank->floor;
    zone->extent = bank->end - bank->floor;
    zone->first = round_down(bank->floor, region_granules(all));
    zone->span = plan->regions << all->shift;
    zone->regions = (struct region *)(zone + 1);
    zone->remembered = (uint32_t *)((char *)zone + plan->zeroed_bytes);
    word *at = (word *)(zone->regions + plan->regions);
    for (size_t set = 0; set < CARD_SETS; set++)
        at = lay_out_set(&zone->cards[set], at, zone->span / CARD_GRANULES);
    at = lay_out_set(&zone->unowned, at, plan->regions);
    lay_out_set(&zone->changed, at, plan->regions);
    for (size_t number = 0; number < plan->regions; number++)
        set_add(&zone->unowned, number);

    struct zone *SHARED *link = &all->zones;
    for (; *link; link = &(*link)->next)
        zone->first_card += (*link)->span / CARD_GRANULES;
    compiler_fence(); /* a barrier that finds the zone finds it whole */
    *link = zone;
    all->own_bytes += plan->bytes;
    all->card_bytes +=
        plan->bytes - plan->zeroed_bytes + CARD_SETS * plan->card_words * sizeof(word);
}

static void *take_without_collecting(size_t bytes)
{
    struct request request;
    request_init(&request, granule_of(round_up(bytes, GRANULE_BYTES)), HOLE);
    granule start;
    do
        start = lull_take_from_pool(&request);
    while (!start && request.why == LULL_OK);
    return address_of(start);
}

bool lull_zones_adopt(struct regions *all)
{
    for (struct bank *bank = lull_core->banks; bank; bank = bank->next) {
        if (zone_of(all, bank))
            continue;
        struct plan plan;
        plan_zone(all, bank, &plan);
        struct zone *zone = take_without_collecting(plan.bytes);
        if (!zone)
            return false;
        zero_pairs(zone, plan.zeroed_bytes);
        add_zone(all, bank, zone, &plan);
        if (lull_core->regions && bank->low < bank->end) {
            lull_cards_add(zone, TO_YOUNG, bank->low, bank->end);
            lull_cards_add(zone, DIRTY, bank->low, bank->end);
        }
    }
    return true;
}

static void fill_seam(struct region_seam *seam)
{
    seam->stored = lull_regions_stored;
    seam->rewritten = lull_regions_rewritten;
    seam->copy = lull_copy;
    seam->new_quickly = lull_regions_new;
    seam->direct = lull_regions_direct;
    seam->make_room = lull_regions_make_room;
    seam->do_job = lull_regions_do_job;
    seam->recycle = lull_region_recycle;
    seam->noted = lull_regions_noted;
    seam->role = lull_regions_role;
    seam->count = lull_regions_count;
}

static struct regions *make_regions(const struct lull_region_config *config)
{
    size_t granules = granule_of(config->region_size);
    size_t classes = hole_class(granules) + 1;
    size_t entries = min_of(max_of(lull_core->config.mark_stack_entries / 4, 16), 1024);
    size_t bytes = sizeof(struct regions) + (classes + entries) * sizeof(granule);
    struct regions *all = lull_allocate_own(bytes);
    if (!all)
        return NULL;
    fill_seam(&all->seam);
    copy_bytes(&all->config, config, sizeof *config);
    all->seam.holes.first = (granule *)(all + 1);
    all->stack = all->seam.holes.first + classes;
    all->stack_entries = entries;
    all->own_bytes = bytes;
    all->extension.begin = lull_policy_begin_cycle;
    all->shift = highest_bit(granules);
    all->capacity = min_of(config->region_size / BYTES_FOR_AN_ENTRY, MOST_ENTRIES);
    while (pool_bytes() / LULL_CARD_SIZE >> all->coarse_shift > all->capacity * 32)
        all->coarse_shift++;
    lull_costs_init(all);
    return all;
}

/* The barrier comes first, and types that are known already leave the default heap's buffer. */
static void publish(struct core *core, struct regions *all)
{
    all->cycles_seen = core->counters.cycles;
    word saved = mask();
    core->regions = &all->seam;
    RELEASE(lull_barrier_on, true);
    unmask(saved);
    lull_smp_confirm();
    for (size_t i = 0; core->types.last && i <= core->types.last; i++) {
        struct type_slot *slot = &core->types.slots[i];
        RELEASE(slot->made_granules, 0);
        if (ACQUIRE(slot->type) && slot->shape & LEADS_OUTWARD)
            all->outward = true;
    }
    lull_extend(&all->extension);
    lull_policy_update(all);
}

static lull_status install(struct core *core, struct regions *all)
{
    lull_status status = core->regions ? LULL_ALREADY_STARTED : LULL_OK;
    if (status == LULL_OK && !lull_zones_adopt(all)) {
        lull_run(COLLECT);
        status = lull_zones_adopt(all) ? LULL_OK : LULL_NO_MEMORY;
    }
    if (status == LULL_OK) {
        publish(core, all);
        return LULL_OK;
    }
    for (struct zone *next; all->zones; all->zones = next) {
        next = all->zones->next;
        lull_free_own(all->zones);
    }
    lull_free_own(all);
    return status;
}

lull_status lull_regions_start(const struct lull_region_config *config)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    struct lull_region_config whole;
    if (lull_core->regions)
        return lull_report(LULL_ALREADY_STARTED);
    if (!fill_in(&whole, config, 0))
        return lull_report(LULL_BAD_CONFIG);
    struct regions *all = lull_core->heaps || lull_make_heap_table() ? make_regions(&whole) : NULL;
    if (!all)
        return lull_report(lull_take_error());
    lull_lock();
    status = install(lull_core, all);
    lull_unlock();
    return lull_report(status);
}

lull_status lull_regions_check(void)
{
    lull_status status = lull_check_thread();
    return status != LULL_OK || lull_core->regions ? status : lull_report(LULL_NOT_STARTED);
}

lull_status lull_get_region_config(struct lull_region_config *config)
{
    lull_status status = config ? lull_regions_check() : lull_report(LULL_BAD_ARGUMENT);
    if (status != LULL_OK)
        return status;
    lull_lock();
    copy_bytes(config, &the_regions()->config, sizeof *config);
    lull_unlock();
    return LULL_OK;
}

lull_status lull_set_region_config(const struct lull_region_config *wanted)
{
    lull_status status = wanted ? lull_regions_check() : lull_report(LULL_BAD_ARGUMENT);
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
