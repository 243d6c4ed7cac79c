/* Marking on several CPUs at once.
 *
 * Each CPU has a marker that it runs without the lock, a slice at a time. Whoever takes the lock
 * shuts them out, unless it only cuts an object from a hole, or opens the gate. So markers meet
 * only each other, the barrier, and allocation. They share work by making objects grey. Only the
 * core's marker scans roots; it trades its load with a CPU's, in constant time, to have it worked
 * off or to finish what was left. */
#include "../collect/barrier.h"
#include "internal.h"

#ifdef LULL_SMP

enum {
    LONE_WORK = 2048, /* a forced round that finds no more than this is not worth sharing */
    SHARED_SLICE_WORK = 1 << 14, /* of one that is shared, between looks at who is hungry */
    DEEP_STACK = 64,             /* above this many candidates, none leads to much of the heap */
    MOST_OFFERED = 8,
    HUNGRY_TURNS = 64
};

enum {
    NESTED_BYTES = (LULL_MAX_NESTING - 1) * sizeof(struct progress)
};

size_t lull_smp_marker_size(void)
{
    size_t stack = lull_core->config.mark_stack_entries * sizeof(word);
    return round_up(2 * CACHE_LINE + sizeof(struct marker) + NESTED_BYTES + stack, GRANULE_BYTES);
}

struct marker *lull_smp_make_marker(void *memory)
{
    struct marker *marker = (struct marker *)round_up((word)memory, CACHE_LINE);
    zero_pairs(marker, round_up(sizeof *marker, GRANULE_BYTES));
    marker->nested = (struct progress *)(marker + 1);
    marker_init(marker, (word *)((char *)marker->nested + NESTED_BYTES),
                lull_core->config.mark_stack_entries);
    marker->in_company = true;
    return marker;
}

static bool is_loaded(const struct marker *marker)
{
    return marker->top != marker->bottom || marker->visit.object || marker->visit.waiting;
}

static void swap_words(void *one, void *other, size_t bytes)
{
    volatile any_word *a = one;
    volatile any_word *b = other;
    for (size_t i = 0; i < bytes / sizeof(word); i++) {
        word kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

static void trade_loads(struct marker *marker, struct peer *peer)
{
    struct marker *other = peer->marker;
    swap_words(&marker->top, &other->top, sizeof(word));
    swap_words(&marker->bottom, &other->bottom, sizeof(word));
    swap_words(&marker->limit, &other->limit, sizeof(word));
    if (marker->nested) /* the core's marker has none until the first type is entered */
        swap_words(&marker->nested, &other->nested, sizeof(word));
    swap_words(&marker->visit, &other->visit, sizeof(struct visit));
    RELEASE(peer->loaded, is_loaded(other));
}

void lull_smp_gather_markers(struct core *core)
{
    for (struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu)) {
        struct peer *peer = &cpu->peer;
        for (unsigned turns = 0; __atomic_load_n(&peer->marking, __ATOMIC_SEQ_CST); turns++)
            lull_port_relax(turns);
        if (!peer->unbilled)
            continue;
        struct marker *marker = peer->marker;
        core->marker.found += marker->found;
        core->marker.visited += marker->visited;
        core->marker.plain_work += marker->plain_work;
        core->counters.mark_work += peer->unbilled;
        core->counters.idle_work += core->round.forced ? 0 : peer->unbilled;
        core->pacing.mark_work += peer->unbilled;
        core->crowd.helped += peer->unbilled;
        peer->mark_work += peer->unbilled;
        marker->found = marker->visited = marker->plain_work = peer->unbilled = 0;
    }
}

void lull_smp_forget_visits(granule start)
{
    for (struct cpu *cpu = first_cpu(lull_core); lull_marking && cpu; cpu = next_cpu(cpu)) {
        if (cpu->peer.marker && cpu->peer.marker->visit.object == start)
            cpu->peer.marker->visit.object = 0;
    }
}

/* Whoever is told of each mark, or of references that leave the heap, expects the lock. */
static bool can_share(const struct core *core)
{
    return core->phase == LULL_MARKING && !core->crowd.starting && !core->inhibitions &&
           !core->marker.on_marked && !core->marks_alone;
}

/* The oldest candidates lead to the most work. They stay on the stack, where they will be found
 * marked. */
static void offer(struct marker *marker)
{
    size_t depth = (size_t)(marker->top - marker->bottom);
    for (unsigned count = 0; count < MOST_OFFERED && depth > 1; count++) {
        if (marker->offered >= depth - 1)
            marker->offered = 0;
        lull_shade(marker->bottom[marker->offered++]);
        if (depth < DEEP_STACK && lull_marker_grey_bank())
            break;
    }
    if (lull_marker_grey_bank())
        lull_core->crowd.hungry = false;
}

static bool is_shut_out(const struct crowd *crowd)
{
    return __atomic_load_n(&crowd->locked, __ATOMIC_SEQ_CST) == EXCLUSIVE && !crowd->gate_open;
}

/* Whoever takes the lock waits for this, so it stops early for them. True if nothing is left. */
static bool drain_until_wanted(struct core *core, struct marker *marker)
{
    if (core->round.forced) { /* then nobody else is waiting */
        marker_begin_slice(marker, SHARED_SLICE_WORK);
        return lull_marker_drain(marker, SHARED_SLICE_WORK);
    }
    size_t budget = core->config.slice_work;
    marker_begin_slice(marker, budget);
    do {
        if (lull_marker_drain(marker, min_of(marker->work + SIP_WORK, budget)))
            return true;
    } while (marker->work < budget && !is_shut_out(&core->crowd));
    return false;
}

static bool mark_own_slice(struct core *core, struct peer *peer)
{
    struct marker *marker = peer->marker;
    if (!is_loaded(marker) && !lull_marker_grey_bank())
        return false;
    if (!marker->bank)
        marker->bank = core->banks;
    marker->lowest = core->marker.lowest;
    marker->span = core->marker.span;
    marker->trace = core->marker.trace;

    if (drain_until_wanted(core, marker))
        marker->offered = 0;
    else if (core->crowd.hungry)
        offer(marker);
    peer->unbilled += marker->work;
    RELEASE(peer->loaded, is_loaded(marker));
    RELEASE(peer->slices, peer->slices + 1);
    return true;
}

enum outcome {
    MARKED,
    NOTHING_TO_MARK,
    NEEDS_LOCK
};

/* This CPU says that it is marking and then looks at the lock; one that takes the lock does the
 * reverse. Both are sequentially consistent, or each could miss the other. */
static enum outcome try_own_slice(struct core *core, struct cpu *cpu)
{
    struct crowd *crowd = &core->crowd;
    struct peer *peer = &cpu->peer;
    enum outcome outcome = NEEDS_LOCK;
    __atomic_store_n(&peer->marking, 1, __ATOMIC_SEQ_CST);
    if (!is_shut_out(crowd) && peer->marker && can_share(core)) {
        cpu->lock_depth++; /* for what a trace callback may call */
        if (mark_own_slice(core, peer))
            outcome = MARKED;
        else if (crowd->gate_open || !is_loaded(&core->marker))
            outcome = NOTHING_TO_MARK;
        peer->keen = outcome != MARKED;
        cpu->lock_depth--;
    }
    RELEASE(peer->marking, 0); /* or the lock's next holder could find the marker half written */
    return outcome;
}

/* Changes as long as any CPU is getting on with a load; 0 if none has one. */
static size_t others_progress(struct core *core)
{
    size_t slices = 0;
    for (const struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu))
        slices += ACQUIRE(cpu->peer.loaded) ? ACQUIRE(cpu->peer.slices) | 1U << 31 : 0;
    return slices;
}

static bool wait_for_share(struct core *core)
{
    size_t before = others_progress(core);
    if (!before)
        return false;
    if (!core->crowd.hungry)
        core->crowd.hungry = true;
    for (unsigned turns = 0; turns < HUNGRY_TURNS; turns++) {
        if (lull_marker_grey_bank())
            return true;
        lull_port_relax(turns);
    }
    return others_progress(core) != before;
}

bool lull_smp_help(void)
{
    struct core *core = lull_core;
    if (core->phase != LULL_MARKING || is_shut_out(&core->crowd))
        return false;
    lull_port_hold(LULL_HOLD_THREADS);
    struct cpu *cpu = this_cpu();
    cpu->peer.busy++;
    compiler_fence(); /* a marker must not park: whoever stops the others waits for its slice */
    enum outcome outcome = try_own_slice(core, cpu);
    cpu->peer.busy--;
    lull_port_release(LULL_HOLD_THREADS);
    lull_smp_answer();
    return outcome == NOTHING_TO_MARK ? wait_for_share(core) : outcome == MARKED;
}

static bool has_company(struct core *core)
{
    const struct cpu *self = this_cpu();
    for (const struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu)) {
        if (cpu != self && cpu->peer.joined)
            return self->peer.marker && can_share(core);
    }
    return false;
}

/* One that has since found other things to do is passed over next time, as its load is taken back.
 */
static struct peer *keen_peer(struct core *core)
{
    for (struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu)) {
        if (cpu->peer.keen) {
            cpu->peer.keen = false;
            return &cpu->peer;
        }
    }
    return NULL;
}

void lull_smp_hand_over_marking(bool idle)
{
    struct core *core = lull_core;
    bool repeats = core->marker.visit.repeat && core->marker.visit.waiting; /* soon over */
    if (!is_loaded(&core->marker) || repeats || !has_company(core))
        return;
    struct peer *peer = idle ? &this_cpu()->peer : keen_peer(core);
    if (peer && !is_loaded(peer->marker))
        trade_loads(&core->marker, peer);
}

bool lull_smp_was_helped(void)
{
    struct core *core = lull_core;
    bool helped = core->phase == LULL_MARKING && core->crowd.helped >= core->config.slice_work / 2;
    core->crowd.helped = 0;
    return helped;
}

/* The holder of the lock marks as one of them, until it has done `budget` or they are all done. */
static void mark_together(struct core *core, size_t budget)
{
    struct peer *peer = &this_cpu()->peer;
    if (!is_loaded(peer->marker))
        trade_loads(&core->marker, peer);
    core->crowd.gate_open = true;
    while (peer->unbilled < budget && lull_smp_help())
        ;
    core->crowd.gate_open = false; /* as with taking the lock, no look at a marker passes this */
    lull_smp_gather_markers(core);
}

static bool take_back_load(struct core *core)
{
    for (struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu)) {
        if (cpu->peer.marker && is_loaded(cpu->peer.marker)) {
            trade_loads(&core->marker, &cpu->peer);
            return true;
        }
    }
    return false;
}

bool lull_smp_drain(struct marker *marker, size_t budget)
{
    struct core *core = lull_core;
    if (core->crowd.waiting)
        return false;
    bool together = core->round.forced && budget > SHARED_SLICE_WORK && has_company(core);
    size_t alone = together ? min_of(budget, marker->work + LONE_WORK) : budget;
    bool under_way = together && is_loaded(this_cpu()->peer.marker);
    while (!under_way && lull_marker_drain(marker, alone)) {
        if (!take_back_load(core))
            return true;
        marker->work += STEP_WORK;
    }
    if (together && marker->work < budget)
        mark_together(core, budget - marker->work);
    return false;
}

#endif
