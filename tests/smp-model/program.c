/* The lives of threads and handlers, and the beginning and end of their world. */
#include "model.h"
#include <lull/control.h>
#include <lull/nowait.h>
#include <lull/regions.h>
#include <lull/report.h>
#include <lull/reserve.h>
#include <lull/roots.h>
#include <lull/stats.h>
#include <lull/thread.h>

enum {
    MOST_CLAIMS_IN_LIFE = 200,
    MOST_OPERATIONS_IN_CLAIM = 400,
    MOST_MOVES_IN_A_ROW = 8000,
    MOST_OPERATIONS_IN_HANDLER = 40,
    RESERVED_OBJECTS = 4,
    STOCK_BYTES = 512,
    LEAST_MOVABLES = 100
};

static void collect_a_little(struct actor *actor)
{
    unsigned choice = below(actor, 256);
    if (!choice)
        lull_collect();
    else if (choice < 8 && !actor->world->bare) /* marking closes the caches */
        lull_request_cycle();
    else
        lull_step();
    MUST(lull_take_error());
}

static void trade_under_reservation(struct actor *actor)
{
    if (lull_reservation_begin(RESERVED_OBJECTS * lull_footprint(4 * sizeof(word))) != LULL_OK)
        machine_fail("a reservation was refused", lull_take_error());
    for (unsigned i = 0; i < RESERVED_OBJECTS; i++)
        trade(actor);
    MUST(lull_reservation_end());
}

static void do_something_rare(struct actor *actor)
{
    unsigned choice = below(actor, 64);
    if (choice < 2)
        root_again(actor);
    else if (choice < 6)
        trade_under_reservation(actor);
    else if (choice < 14)
        run_finalizers(actor);
    else if (choice < 18)
        enter_key(actor);
    else if (choice < 30)
        add_finalizer(actor);
    else
        collect_a_little(actor);
}

/* The weights add up to 256. */
static const struct {
    void (*run)(struct actor *actor);
    uint8_t weight;
    bool needs_thread;
} operations[] = {
    {make, 80, false},     {walk, 36, false},
    {swap, 16, false},     {juggle, 24, false},
    {snatch, 28, false},   {store, 30, false},
    {release, 14, false},  {resize, 6, true},
    {trade, 3, false},     {turn_pages, 2, false},
    {use_vault, 2, false}, {recycle, 4, false},
    {inspect, 2, false},   {look, 4, false},
    {watch, 1, false},     {do_something_rare, 4, true},
};

static void operate(struct actor *actor, unsigned count)
{
    while (count) {
        unsigned i = 0;
        for (unsigned choice = below(actor, 256); choice >= operations[i].weight; i++)
            choice -= operations[i].weight;
        if (actor->in_handler && operations[i].needs_thread)
            continue;
        operations[i].run(actor);
        actor->tallies[OPERATIONS]++;
        actor->tallies[IN_HANDLERS] += actor->in_handler;
        count--;
    }
}

/* A thread that calls nothing but the barrier is found only if Lull goes looking for it. */
static void keep_to_itself(struct actor *actor, unsigned count)
{
    actor->tallies[OPERATIONS] += count;
    while (count--)
        juggle(actor);
}

static bool claim(struct actor *actor, unsigned index)
{
    struct estate *estate = &actor->world->estates[index];
    unsigned free = 0;
    if (!__atomic_compare_exchange_n(&estate->claimed, &free, 1, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        return false;
    actor->estate = estate;
    for (unsigned i = 0; i < HANDS; i++) {
        actor->hands[i] = estate->parked[i];
        LULL_STORE(estate->parked[i], NULL);
    }
    actor->tallies[CLAIMS]++;
    return true;
}

static void leave(struct actor *actor)
{
    for (unsigned i = 0; i < HANDS; i++) {
        LULL_STORE(actor->estate->parked[i], actor->hands[i]);
        actor->hands[i] = NULL;
    }
    __atomic_store_n(&actor->estate->claimed, 0, __ATOMIC_RELEASE);
}

static void enter(struct actor *actor, struct world *world, uint32_t seed, bool in_handler)
{
    actor->world = world;
    actor->random = random_from(seed);
    actor->in_handler = in_handler;
    for (unsigned i = 0; i < TALLIES; i++)
        ((volatile size_t *)actor->tallies)[i] = 0;
}

/* A short world could spend all of its operations in estates where nothing may move. */
bool world_goes_on(const struct world *world)
{
    return __atomic_load_n(&world->tallies[OPERATIONS], __ATOMIC_RELAXED) < world->operations ||
           (world->regions && __atomic_load_n(&world->movables, __ATOMIC_RELAXED) < LEAST_MOVABLES);
}

/* Relaxed, so that the counting orders nothing that Lull should. True while there is more to do. */
static bool report(struct actor *actor)
{
    struct world *world = actor->world;
    for (unsigned i = 0; i < TALLIES; i++) {
        if (actor->tallies[i])
            __atomic_fetch_add(&world->tallies[i], actor->tallies[i], __ATOMIC_RELAXED);
        actor->tallies[i] = 0;
    }
    return world_goes_on(world);
}

static bool has_had_enough(void *slices)
{
    return !(*(unsigned *)slices)--;
}

static void rest(struct actor *actor)
{
    unsigned slices = below(actor, 200);
    MUST(lull_stackless_begin());
    if (below(actor, 2))
        machine_nap(next_random(&actor->random));
    else if (below(actor, 4))
        lull_idle(has_had_enough, &slices);
    else
        collect_a_little(actor);
    MUST(lull_stackless_end());
}

bool world_live(struct world *world, uint32_t seed)
{
    struct actor self;
    struct actor *actor = &self;
    enter(actor, world, seed, false);
    actor->tallies[THREADS]++;
    for (unsigned claims = below(actor, MOST_CLAIMS_IN_LIFE); claims && report(actor); claims--) {
        if (claim(actor, below(actor, ESTATES))) {
            operate(actor, below(actor, MOST_OPERATIONS_IN_CLAIM));
            if (!below(actor, 16))
                keep_to_itself(actor, below(actor, MOST_MOVES_IN_A_ROW));
            if (!below(actor, 4 * world->rest_odds))
                machine_nap(next_random(&actor->random)); /* with its hands full */
            leave(actor);
        }
        if (!below(actor, world->rest_odds))
            rest(actor);
    }
    return report(actor);
}

void world_interrupt(struct world *world, uint32_t seed)
{
    struct actor actor;
    enter(&actor, world, seed, true);
    if (!claim(&actor, below(&actor, world->regions ? FIXED_ESTATES : ESTATES)))
        return;
    operate(&actor, below(&actor, MOST_OPERATIONS_IN_HANDLER));
    leave(&actor);
    if (!world->strict && !world->handlers_use_barrier &&
        world->promises & LULL_HANDLERS_HIDE_NO_POINTERS)
        lull_handler_ran();
    report(&actor);
}

void world_choose(struct world *world, uint32_t seed, struct lull_config *config)
{
    static const uint16_t slices[] = {8, 24, 0, 0, 1000};
    static const uint8_t rest_odds[] = {1, 1, 4, 32};
    struct actor actor;
    enter(&actor, world, seed, false);
    config->strict = world->strict = seed % 2;
    config->slice_work = slices[below(&actor, LULL_COUNT(slices))];
    config->start_after = below(&actor, 2) ? 0 : 4096;
    config->promises = world->promises = below(&actor, 4);
    world->handlers_use_barrier = below(&actor, 2);
    world->rest_odds = rest_odds[below(&actor, LULL_COUNT(rest_odds))];
    world->workers = 2 + below(&actor, MOST_WORKERS - 1);
    world->moves_everything = seed % 4 < 2;
    world->bare = seed % 3 == 0;
    if (world->bare)
        config->start_after = 0;
    world->uses_vaults = seed % 6 != 0;
    if (world->regions && world->moves_everything) /* each allocation stops all the threads */
        world->operations /= 16;
}

const char *tally_name(enum tally tally)
{
    static const char *const names[TALLIES] = {"operations",
                                               "objects",
                                               "audits",
                                               "objects audited",
                                               "frees",
                                               "resizes",
                                               "claims",
                                               "threads",
                                               "operations in handlers",
                                               "objects from handlers",
                                               "finalizers owed",
                                               "finalizers run",
                                               "weak references cleared",
                                               "objects without waiting",
                                               "raw pages",
                                               "uncollectable objects",
                                               "blocks that handlers had again from the cache"};
    return names[tally];
}

static void collect_exactly(void)
{
    MUST(lull_stackless_begin());
    lull_collect();
    MUST(lull_stackless_end());
    MUST(lull_take_error());
}

void world_begin(struct world *world)
{
    if (world->regions) {
        static struct lull_region_config config;
        config.stress = world->moves_everything;
        if (lull_regions_start(NULL) != LULL_OK)
            REQUIRE(lull_take_error() == LULL_ALREADY_STARTED, "regions did not start", 0);
        MUST(lull_set_region_config(&config));
    }
    MUST(lull_stock(STOCK_BYTES, 2));
    MUST(lull_add_root_slots(world->trays, TRAYS));
    for (struct estate *estate = world->estates; estate < world->estates + ESTATES; estate++) {
        MUST(lull_add_root_slots(estate->roots, ROOTS / 2));
        MUST(lull_add_root_range(estate->roots + ROOTS / 2, sizeof estate->roots / 2));
        MUST(lull_add_root_slots(estate->parked, HANDS));
        MUST(lull_add_root_slots(&estate->watcher, 2));
        if (world->bare)
            continue;
        LULL_STORE(estate->watcher, lull_new(&watcher_type));
        LULL_STORE(estate->table, lull_table_create());
        MUST(lull_take_error());
    }
}

/* A node that is spare still has its last address and stamp, which no other object has had. */
static size_t count_lingering(const struct estate *estate)
{
    size_t count = 0;
    for (const struct node *node = estate->nodes + 1; node < estate->nodes + NODES; node++) {
        const word *object = address_of(node);
        if (node->shape != UNUSED)
            check_allocated(node, object);
        else if (node->hidden)
            count += lull_base(object) == object && object[0] == node->stamp;
    }
    return count;
}

static void audit_all(struct actor *actor)
{
    for (unsigned i = 0; i < ESTATES; i++) {
        REQUIRE(claim(actor, i), "an estate is still claimed", i);
        audit(actor);
        leave(actor);
    }
}

/* An idle CPU may move objects, so their addresses are read again while it cannot. */
static void require_only_the_reachable(struct actor *actor)
{
    struct world *world = actor->world;
    audit_all(actor);
    size_t run; /* what one finalizer reaches may hold up another */
    do {
        run = actor->tallies[FINALIZERS_RUN];
        collect_exactly();
        run_finalizers(actor);
    } while (actor->tallies[FINALIZERS_RUN] != run);
    MUST(lull_inhibit_collection());
    audit_all(actor);
    size_t lingering = 0;
    for (unsigned i = 0; i < ESTATES; i++)
        lingering += count_lingering(&world->estates[i]);
    MUST(lull_allow_collection());
    REQUIRE(!lingering, "unreachable objects have survived a full collection", lingering);
    MUST(lull_verify(NULL));
}

static void abandon(struct estate *estate)
{
    REQUIRE(!estate->table || !lull_table_count(estate->table), "a weak table has kept a dead key",
            estate->table);
    for (unsigned i = 0; i < WATCHES; i++)
        REQUIRE(!read_watch(estate, i), "a weak reference has outlived its target", i);
    for (unsigned i = 0; i < WATCHES; i++)
        lull_weak_release(estate->watches[i].handle);
    MUST(lull_remove_roots(estate->roots));
    MUST(lull_remove_roots(estate->roots + ROOTS / 2));
    MUST(lull_remove_roots(estate->parked));
    MUST(lull_remove_roots(&estate->watcher));
}

void world_end(struct world *world)
{
    struct actor actor;
    enter(&actor, world, 1, false);
    require_only_the_reachable(&actor);
    REQUIRE(world->moves || !(world->regions && world->moves_everything), "no object has moved",
            world->movables);
    for (unsigned i = 0; i < ESTATES; i++) {
        claim(&actor, i);
        for (unsigned k = 0; k < ROOTS + HANDS; k++)
            put(&actor, k < ROOTS ? root(&actor, k) : hand(&actor, k - ROOTS), 0, NULL);
        give_up_blocks(&actor);
        leave(&actor);
    }
    MUST(lull_remove_roots(world->trays));
    require_only_the_reachable(&actor);
    for (unsigned i = 0; i < ESTATES; i++)
        abandon(&world->estates[i]);
    collect_exactly();
    REQUIRE(!lull_find_by_type("fixed") && !lull_find_by_type("trailing"),
            "an unreachable typed object is left", 0);
    for (unsigned i = 0; i < HEAPS; i++) {
        struct lull_heap_stats stats;
        MUST(lull_get_heap_stats(world->heaps[i], &stats));
        REQUIRE(!stats.used, "a named heap is not empty", stats.used);
    }
    report(&actor);
    REQUIRE(world->tallies[FINALIZERS_RUN] == world->tallies[FINALIZERS_OWED],
            "finalizers have not run",
            world->tallies[FINALIZERS_OWED] - world->tallies[FINALIZERS_RUN]);
}
