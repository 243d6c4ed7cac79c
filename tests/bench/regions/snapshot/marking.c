/* Snapshot-at-the-beginning marking, which Lull does not use: this is the
 * rival that docs/design.md measures its barrier against. It is laid over strict mode from outside,
 * and is right only for these workloads, which have one thread and free nothing by hand. */
#include "marking.h"

#include "../../../../gc/collect/barrier.h"
#include "../../../../gc/regions/state.h"
#include "../meter.h"

static word overwritten[256];
static size_t logged;

static void flush_log(void)
{
    while (logged)
        lull_shade(overwritten[--logged]);
}

/* Up to its last step this has to be what lull_barrier is. */
void snapshot_barrier(const volatile void *slot, word old, word value)
{
    volatile word in_sight = value;
    if (lull_core->remember)
        (*lull_core->remember)(slot);
    if (lull_core->regions)
        lull_core->regions->stored(slot, in_sight);
    if (UNLIKELY(lull_core->deathwatch))
        lull_core->deathwatch->stored(slot, in_sight);
    if (old && lull_marking) {
        overwritten[logged++] = old;
        if (logged == LULL_COUNT(overwritten))
            flush_log();
    }
}

/* A later young collection may free a survivor before the marker has come to it. */
static void shade_from_survivors(const struct region *region)
{
    for (; region; region = region->next) {
        const struct bank *bank = region->zone->bank;
        for (granule at = region->start; at < region_end(the_regions(), region);
             at = chunk_end(bank, at)) {
            if (chunk_kind(bank, at) != TYPED)
                continue;
            const struct cell *cell = address_of(at);
            lull_shade((word)cell->next);
            lull_shade((word)cell->other);
        }
    }
}

static void take_snapshot(const struct round *round)
{
    for (struct lull_thread *each = lull_core->threads; each; each = each->lull_private.next)
        lull_shade_context(each, each == round->caller ? round->caller_sp : NULL, false);
    shade_from_survivors(the_regions()->young);
    shade_from_survivors(the_regions()->spare[true]);
}

/* Nothing spoils the first round, so it is the last. */
static void watch(struct lull_observer *observer, const struct lull_event *event)
{
    (void)observer;
    if (event->kind == LULL_MARKING_BEGINS) {
        take_snapshot(&lull_core->round);
    } else if (event->kind == LULL_PAUSE_BEGINS) {
        flush_log();
        lull_core->round.spoilt = false;
    }
}

/* The snapshot has seen the stacks. Before that observer is there, the self-test runs. */
bool __real_lull_threads_scan(struct round *round);
bool __wrap_lull_threads_scan(struct round *round);
bool __wrap_lull_threads_scan(struct round *round)
{
    return lull_core->observe || __real_lull_threads_scan(round);
}

/* The meter is told of a pause first, so it counts what this observer does. */
void __real_meter_start(void);
void __wrap_meter_start(void);
void __wrap_meter_start(void)
{
    static struct lull_observer observer = {.notify = watch};
    __real_meter_start();
    if (lull_add_observer(&observer) != LULL_OK)
        lull_port_panic("the snapshot's observer was refused");
}
