/* CPUs that come and go, and what each has done. */
#include "../../sync/context.h"
#include "shared.h"

#ifdef LULL_SMP

enum {
    DEFAULT_CPUS = 8
};

struct parallel lull_parallel;

static void after_locking(struct cpu *cpu, enum lock_mode mode)
{
    if (mode == LOCKED_EXCLUSIVELY)
        lull_gather_markers();
    lull_release_retired(cpu); /* before its buffer can be filled again */
    if (mode == LOCKED_EXCLUSIVELY && UNLIKELY(lull_parallel.leavers))
        lull_let_leavers_go();
}

/* Stores only what has changed, as every CPU keeps this line in its cache. */
static void publish_hints(void)
{
    if (lull_pacer.was_due != cycle_is_due())
        lull_pacer.was_due = cycle_is_due();
    if (lull_pacer.was_owed != assist_is_owed())
        lull_pacer.was_owed = assist_is_owed();
    if (UNLIKELY(lull_parallel.leavers)) /* a pause may have taken their request back */
        want_idle_time();
}

/* Through a function of this file's, so that a wrapper of the public one sees these calls too. */
static void answer(void)
{
    lull_smp_answer();
}

static const struct lock_client lock_client = {after_locking, publish_hints, lull_cpu_must_answer,
                                               answer};

static void admit(struct cpu *cpu)
{
    if (cpu > lull_smp.last)
        lull_smp.last = cpu;
    cpu->acknowledged = lull_smp.handshake;
    cpu->joined = true;
}

lull_status lull_parallel_start(word base, size_t size, size_t *taken)
{
    struct lull_config *config = &lull_cycle.config;
    if (!config->max_cpus)
        config->max_cpus = DEFAULT_CPUS;
    if (config->max_cpus > LULL_MAX_CPUS || lull_port_cpu() >= config->max_cpus)
        return LULL_BAD_CONFIG;

    struct cpu *cpus = (struct cpu *)round_up(base + *taken, CACHE_LINE);
    struct tile_lock *tile_locks = (struct tile_lock *)(cpus + config->max_cpus + 1);
    void *marker = tile_locks + TILE_LOCKS;
    *taken = (word)marker - base + lull_parallel_marker_size();
    if (*taken > size)
        return LULL_BANK_TOO_SMALL;

    zero_pairs(cpus, (word)marker - (word)cpus);
    zero_pairs(&lull_parallel, sizeof lull_parallel);
    lull_tile_locks = tile_locks;
    lull_smp.max_cpus = config->max_cpus;
    lull_smp.client = &lock_client;
    lull_smp.last = lull_smp.cpus = cpus;
    this_cpu()->marker = lull_make_parallel_marker(marker);
    admit(this_cpu());
    return LULL_OK;
}

/* Memory that is free will do, but is not worth a collection: without a marker of its own, a CPU
 * still marks under the lock. */
static struct marker *take_marker(void)
{
    void *memory = lull_take_record(lull_parallel_marker_size());
    lull_pacer_charge();
    return memory ? lull_make_parallel_marker(memory) : NULL;
}

lull_status lull_smp_join(void)
{
    if (!is_started())
        return lull_report(LULL_NOT_STARTED);
    if (lull_port_in_handler())
        return lull_report(LULL_WRONG_CONTEXT);

    lull_status status = LULL_BAD_CONFIG;
    lull_port_hold(LULL_HOLD_THREADS);
    struct cpu *cpu = this_cpu();
    if (cpu->joined) {
        status = LULL_ALREADY_STARTED;
    } else if (lull_port_cpu() < lull_smp.max_cpus) {
        status = LULL_OK;
        lull_lock();
        if (!cpu->marker)
            cpu->marker = take_marker();
        admit(cpu);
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
        cpu->joined = false;
    }
    lull_unlock();
    return lull_report(status);
}

lull_status lull_get_cpu_stats(unsigned cpu, struct lull_cpu_stats *stats)
{
    lull_status status = lull_check_reader();
    if (status != LULL_OK)
        return status;
    if (!stats || cpu >= lull_smp.max_cpus)
        return lull_report(LULL_BAD_ARGUMENT);

    const struct cpu *record = &lull_smp.cpus[cpu];
    bool took = lock_unless_held();
    word saved = mask(); /* or a buffer could be counted in both places */
    size_t unused = ACQUIRE(record->buffer.room) + record->retired.room;
    unmask(saved);
    stats->allocated = record->allocated - unused * GRANULE_BYTES;
    stats->mark_work = record->mark_work;
    stats->sweep_work = record->sweep_work;
    stats->sweep_time = record->sweep_time;
    stats->answers = record->acknowledgements;
    stats->joined = record->joined;
    unlock_if(took);
    return LULL_OK;
}

#endif
