/* CPUs that come and go, and what each has done. */
#include "../memory/space.h"
#include "../object/allocate.h"
#include "internal.h"

#ifdef LULL_SMP

static void admit(struct core *core, struct cpu *cpu)
{
    if (cpu > core->crowd.last)
        core->crowd.last = cpu;
    cpu->peer.answered = core->crowd.asked;
    cpu->peer.joined = true;
}

/* Stands in until the first type is entered. An object that lull_become is making plain looks typed
 * for a moment, and holds only zeros. */
static bool trace_nothing(struct marker *marker, granule start, granule end,
                          struct progress *progress, size_t most)
{
    (void)marker;
    (void)start;
    (void)end;
    (void)progress;
    (void)most;
    return true;
}

lull_status lull_smp_start(size_t *taken, size_t size)
{
    struct core *core = lull_core;
    if (!core->config.max_cpus)
        core->config.max_cpus = DEFAULT_CPUS;
    if (core->config.max_cpus > LULL_MAX_CPUS || lull_port_cpu() >= core->config.max_cpus)
        return LULL_BAD_CONFIG;

    size_t cpus_at = round_up(*taken, CACHE_LINE);
    size_t cpus_size = (core->config.max_cpus + 1) * sizeof(struct cpu);
    size_t marker_at = cpus_at + cpus_size + TILE_LOCKS * sizeof(struct tile_lock);
    *taken = marker_at + lull_smp_marker_size();
    if (*taken > size)
        return LULL_BANK_TOO_SMALL;
    core->crowd.last = core->crowd.cpus = (struct cpu *)((char *)core + cpus_at);
    lull_tile_locks = (struct tile_lock *)((char *)core + cpus_at + cpus_size);
    zero_pairs(core->crowd.cpus, marker_at - cpus_at);
    this_cpu()->peer.marker = lull_smp_make_marker((char *)core + marker_at);
    core->marker.trace = trace_nothing;
    admit(core, this_cpu());
    return LULL_OK;
}

/* Memory that is free will do, but is not worth a collection: without a marker of its own, a CPU
 * still marks under the lock. */
static struct marker *take_marker(void)
{
    struct request request;
    request_init(&request, granule_of(lull_smp_marker_size()), HOLE);
    granule start;
    while (!(start = lull_take_from_pool(&request)) && request.why == LULL_OK)
        ;
    if (!start)
        return NULL;
    lull_pacing_count(request.granules, 0);
    return lull_smp_make_marker(address_of(start));
}

lull_status lull_smp_join(void)
{
    struct core *core = lull_core;
    if (!core)
        return lull_report(LULL_NOT_STARTED);
    if (lull_port_in_handler())
        return lull_report(LULL_WRONG_CONTEXT);

    lull_status status = LULL_BAD_CONFIG;
    lull_port_hold(LULL_HOLD_THREADS);
    if (lull_port_cpu() < core->config.max_cpus) {
        lull_lock();
        struct cpu *cpu = this_cpu();
        status = cpu->peer.joined ? LULL_ALREADY_STARTED : LULL_OK;
        if (status == LULL_OK && !cpu->peer.marker)
            cpu->peer.marker = take_marker();
        if (status == LULL_OK)
            admit(core, cpu);
        lull_unlock();
    }
    lull_port_release(LULL_HOLD_THREADS);
    return lull_report(status);
}

lull_status lull_smp_leave(void)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct cpu *cpu = this_cpu();
    if (cpu->current) {
        status = LULL_WRONG_CONTEXT;
    } else {
        lull_buffer_retire(own_buffer());
        cpu->peer.joined = false;
    }
    lull_unlock();
    return lull_report(status);
}

lull_status lull_get_cpu_stats(unsigned cpu, struct lull_cpu_stats *stats)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    if (!stats || cpu >= lull_core->config.max_cpus)
        return lull_report(LULL_BAD_ARGUMENT);

    const struct peer *peer = &lull_core->crowd.cpus[cpu].peer;
    lull_lock();
    word saved = mask(); /* or a buffer could be counted in both places */
    size_t unused = ACQUIRE(peer->buffer.room) + peer->left.room;
    unmask(saved);
    stats->allocated = peer->allocated - unused * GRANULE_BYTES;
    stats->mark_work = peer->mark_work;
    stats->sweep_work = peer->sweep_work;
    stats->sweep_time = peer->sweep_time;
    stats->answers = peer->answers;
    stats->joined = peer->joined;
    lull_unlock();
    return LULL_OK;
}

#endif
