/* CPUs that share the heap's memory, and its work. */
#include "scene.h"

#include <lull/stats.h>

#define RING 64
#define PARCEL_WORDS 100
#define HEAPS_TO_PASS 3

static uint32_t *ring[RING];
static volatile uint32_t made, freed;
static uint32_t parcels;

static struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    return stats;
}

static void make_parcels(void *arg)
{
    (void)arg;
    for (uint32_t serial = 0; serial < parcels; serial++) {
        uint32_t *parcel = must_exist(lull_alloc_data(PARCEL_WORDS * sizeof(*parcel)), "a parcel");
        for (uint32_t i = 0; i < PARCEL_WORDS; i++)
            parcel[i] = serial + i;
        await(&freed, serial < RING ? 0 : serial - RING + 1);
        LULL_STORE(ring[serial % RING], parcel);
        raise_to(&made, serial + 1);
    }
}

static void free_parcels(void *arg)
{
    (void)arg;
    uint32_t damaged = 0;
    for (uint32_t serial = 0; serial < parcels; serial++) {
        await(&made, serial + 1);
        uint32_t *parcel = ring[serial % RING];
        LULL_STORE(ring[serial % RING], NULL);
        for (uint32_t i = 0; i < PARCEL_WORDS; i++)
            damaged += parcel[i] != serial + i;
        lull_free(parcel);
        raise_to(&freed, serial + 1);
    }
    CHECK(!damaged);
    CHECK(lull_take_error() == LULL_OK);
}

static void pass_parcels(bool collecting)
{
    made = freed = 0;
    parcels = (uint32_t)(HEAPS_TO_PASS * stats_now().total / (PARCEL_WORDS * sizeof(uint32_t)));
    struct thread *maker = start_on(1, make_parcels, NULL);
    struct thread *freer = start_on(2, free_parcels, NULL);
    while (collecting && freed < parcels) {
        run_cycle();
        thread_sleep(1);
    }
    thread_join(maker);
    thread_join(freer);
}

/* With no collection, several heaps fit only if each free gives its memory back. */
CPU_TEST(cpus_memory_freed_on_one_cpu_is_reused_on_another)
{
    must_succeed(lull_inhibit_collection(), "inhibiting");
    const uint64_t allocated = stats_of(1).allocated;
    pass_parcels(false);
    must_succeed(lull_allow_collection(), "allowing");
    lull_collect();
    CHECK(stats_of(1).allocated - allocated >= (uint64_t)parcels * PARCEL_WORDS * sizeof(uint32_t));
}

CPU_TEST(cpus_one_cpu_frees_what_another_allocates_during_cycles)
{
    pass_parcels(true);
}

/* The caller never gives its CPU up. Outside strict mode it would spoil every round, so there it
 * waits at a stackless point. */
CPU_TEST(cpus_idle_cpus_mark_and_sweep_beside_a_busy_one)
{
    bury_prize();
    lull_collect();
    const bool strict = is_strict();
    const struct lull_counters before = stats_now().counters;
    const struct lull_cpu_stats own = stats_of(0);
    if (!strict)
        must_succeed(lull_stackless_begin(), "beginning a stackless point");
    lull_request_cycle();
    while (stats_now().counters.cycles == before.cycles)
        for (unsigned turns = 0; turns < 2000; turns++)
            lull_port_relax(turns);
    if (!strict)
        must_succeed(lull_stackless_end(), "ending a stackless point");

    const struct lull_counters after = stats_now().counters;
    CHECK(after.forced_rounds == before.forced_rounds);
    CHECK(2 * (stats_of(0).mark_work - own.mark_work) < after.mark_work - before.mark_work);
    CHECK(stats_of(0).sweep_work == own.sweep_work && after.sweep_work > before.sweep_work);
    CHECK(prize_is_intact());
}
