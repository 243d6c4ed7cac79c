/* Parallel marking.
 *
 * Each CPU has a marker that it runs without the lock, a slice at a time. Whoever takes the lock
 * shuts them out, unless it only allocates, or admits them. So markers meet only each other, the
 * barrier, and allocation. They share work by making objects grey. Only the main marker scans
 * roots; it trades its work with a CPU's, in constant time, to have it done or to finish what was
 * left. */
#include "shared.h"

#ifdef LULL_SMP

enum {
    LONE_WORK = 2048, /* a forced rescan that finds no more than this is not worth sharing */
    SHARED_SLICE_WORK = 1 << 14, /* of one that is shared, between looks at who is hungry */
    DEEP_STACK = 64,             /* above this many candidates, none leads to much of the heap */
    MOST_OFFERED = 8,
    HUNGRY_TURNS = 64
};

enum {
    NESTED_BYTES = (LULL_MAX_NESTING - 1) * sizeof(struct progress)
};

size_t lull_parallel_marker_size(void)
{
    size_t stack = lull_cycle.config.mark_stack_entries * sizeof(word);
    return round_up(2 * CACHE_LINE + sizeof(struct marker) + NESTED_BYTES + stack, GRANULE_BYTES);
}

struct marker *lull_make_parallel_marker(void *memory)
{
    struct marker *marker = (struct marker *)round_up((word)memory, CACHE_LINE);
    zero_pairs(marker, round_up(sizeof *marker, GRANULE_BYTES));
    marker->nested = (struct progress *)(marker + 1);
    marker_init(marker, (word *)((char *)marker->nested + NESTED_BYTES),
                lull_cycle.config.mark_stack_entries);
    marker->parallel = true;
    return marker;
}

static bool has_work(const struct marker *marker)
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

static void trade_work(struct marker *marker, struct cpu *cpu)
{
    struct marker *other = cpu->marker;
    swap_words(&marker->top, &other->top, sizeof(word));
    swap_words(&marker->bottom, &other->bottom, sizeof(word));
    swap_words(&marker->limit, &other->limit, sizeof(word));
    if (marker->nested) /* the main marker has none until the first type is entered */
        swap_words(&marker->nested, &other->nested, sizeof(word));
    swap_words(&marker->visit, &other->visit, sizeof(struct visit));
    RELEASE(cpu->has_work, has_work(other));
}

void lull_gather_markers(void)
{
    for (struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        for (unsigned turns = 0; __atomic_load_n(&cpu->marking, __ATOMIC_SEQ_CST); turns++)
            await_turn(AWAITS_MARKER, turns);
        if (!cpu->uncounted_work)
            continue;
        struct marker *marker = cpu->marker;
        lull_marker.found += marker->found;
        lull_marker.visited += marker->visited;
        lull_marker.conservative_work += marker->conservative_work;
        lull_cycle.counters.mark_work += cpu->uncounted_work;
        lull_cycle.counters.idle_work += lull_termination.forced ? 0 : cpu->uncounted_work;
        pacer_count_marking(cpu->uncounted_work);
        lull_parallel.helped += cpu->uncounted_work;
        cpu->mark_work += cpu->uncounted_work;
        marker->found = marker->visited = marker->conservative_work = cpu->uncounted_work = 0;
    }
}

/* Whoever is told of each mark, or of references that leave the heap, expects the lock. */
static bool can_share(void)
{
    return lull_marking && !lull_parallel.starting && !lull_cycle.inhibitions &&
           !is_hooked(HOOK_OBJECTS_MARKED) && !any_has_trait(TRAIT_SERIAL_MARKING);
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
        if (depth < DEEP_STACK && grey_bank())
            break;
    }
    if (grey_bank())
        lull_parallel.hungry = false;
}

static bool is_shut_out(void)
{
    return __atomic_load_n(&lull_smp.mode, __ATOMIC_SEQ_CST) == LOCKED_EXCLUSIVELY &&
           !lull_smp.markers_admitted;
}

/* Whoever takes the lock waits for this, so it stops early for them. True if nothing is left. */
static bool drain_until_wanted(struct marker *marker)
{
    if (lull_termination.forced) { /* then nobody else is waiting */
        lull_marker_begin_slice(marker, SHARED_SLICE_WORK);
        return lull_marker_drain(marker, SHARED_SLICE_WORK);
    }
    size_t budget = lull_cycle.config.slice_work;
    lull_marker_begin_slice(marker, budget);
    do {
        if (lull_marker_drain(marker, min_of(marker->work + POLL_WORK, budget)))
            return true;
    } while (marker->work < budget && !is_shut_out());
    return false;
}

static bool mark_own_slice(struct cpu *cpu)
{
    struct marker *marker = cpu->marker;
    if (!has_work(marker) && !grey_bank())
        return false;

    if (drain_until_wanted(marker))
        marker->offered = 0;
    else if (lull_parallel.hungry)
        offer(marker);
    cpu->uncounted_work += marker->work;
    RELEASE(cpu->has_work, has_work(marker));
    RELEASE(cpu->slices, cpu->slices + 1);
    return true;
}

enum outcome {
    HAS_MARKED,
    NOTHING_TO_MARK,
    NEEDS_LOCK
};

/* This CPU says that it is marking and then looks at the lock; one that takes the lock does the
 * reverse. Both are sequentially consistent, or each could miss the other. */
static enum outcome try_own_slice(struct cpu *cpu)
{
    enum outcome outcome = NEEDS_LOCK;
    bool was_locked = cpu->locked;
    __atomic_store_n(&cpu->marking, 1, __ATOMIC_SEQ_CST);
    if (!is_shut_out() && cpu->marker && can_share()) {
        cpu->locked = true; /* for what a trace callback may call */
        if (mark_own_slice(cpu))
            outcome = HAS_MARKED;
        else if (lull_smp.markers_admitted || !has_work(&lull_marker))
            outcome = NOTHING_TO_MARK;
        cpu->wants_work = outcome != HAS_MARKED;
        cpu->locked = was_locked;
    }
    RELEASE(cpu->marking, 0); /* or the lock's next holder could find the marker half written */
    return outcome;
}

/* Changes as long as any CPU is getting on with its work; 0 if none has one. */
static size_t others_progress(void)
{
    size_t slices = 0;
    for (const struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu))
        slices += ACQUIRE(cpu->has_work) ? ACQUIRE(cpu->slices) | 1U << 31 : 0;
    return slices;
}

static bool wait_for_share(void)
{
    size_t before = others_progress();
    if (!before)
        return false;
    if (!lull_parallel.hungry)
        lull_parallel.hungry = true;
    for (unsigned turns = 0; turns < HUNGRY_TURNS; turns++) {
        if (grey_bank())
            return true;
        lull_port_relax(turns);
    }
    return others_progress() != before;
}

bool lull_help_marking(void)
{
    if (!lull_marking || is_shut_out())
        return false;
    lull_port_hold(LULL_HOLD_THREADS);
    struct cpu *cpu = this_cpu();
    cpu->busy++;
    compiler_fence(); /* a marker must not park: whoever stops the others waits for its slice */
    enum outcome outcome = try_own_slice(cpu);
    cpu->busy--;
    lull_port_release(LULL_HOLD_THREADS);
    lull_smp_answer();
    return outcome == NOTHING_TO_MARK ? wait_for_share() : outcome == HAS_MARKED;
}

static bool can_mark_in_parallel(void)
{
    const struct cpu *self = this_cpu();
    for (const struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        if (cpu != self && cpu->joined)
            return self->marker && can_share();
    }
    return false;
}

/* One that has since found other things to do is passed over next time, as its work is taken back.
 */
static struct cpu *cpu_wanting_work(void)
{
    for (struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        if (cpu->wants_work) {
            cpu->wants_work = false;
            return cpu;
        }
    }
    return NULL;
}

void lull_hand_over_marking(bool idle)
{
    bool repeats = lull_marker.visit.repeat && lull_marker.visit.waiting; /* soon over */
    if (!has_work(&lull_marker) || repeats || !can_mark_in_parallel())
        return;
    struct cpu *cpu = idle ? this_cpu() : cpu_wanting_work();
    if (cpu && !has_work(cpu->marker))
        trade_work(&lull_marker, cpu);
}

bool lull_parallel_was_helped(void)
{
    bool helped = lull_marking && lull_parallel.helped >= lull_cycle.config.slice_work / 2;
    lull_parallel.helped = 0;
    return helped;
}

/* The holder of the lock marks as one of them, until it has done `budget` or they are all done. */
static void mark_together(size_t budget)
{
    struct cpu *cpu = this_cpu();
    if (!has_work(cpu->marker))
        trade_work(&lull_marker, cpu);
    lull_smp.markers_admitted = true;
    while (cpu->uncounted_work < budget && lull_help_marking())
        ;
    lull_smp.markers_admitted =
        false; /* as with taking the lock, no look at a marker passes this */
    lull_gather_markers();
}

/* The sweep that follows starts from each bank's position, which may not have been set yet. */
void lull_parallel_abandon_marking(void)
{
    lull_parallel.starting = false;
    pool_allocate_black();
    for (struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        if (cpu->marker)
            marker_drop_work(cpu->marker);
        RELEASE(cpu->has_work, false);
    }
}

static bool take_back_work(void)
{
    for (struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        if (cpu->marker && has_work(cpu->marker)) {
            trade_work(&lull_marker, cpu);
            return true;
        }
    }
    return false;
}

bool lull_parallel_drain(size_t budget)
{
    struct marker *marker = &lull_marker;
    if (lull_parallel.stalled)
        return false;
    bool together = lull_termination.forced && budget > SHARED_SLICE_WORK && can_mark_in_parallel();
    size_t alone = together ? min_of(budget, marker->work + LONE_WORK) : budget;
    bool under_way = together && has_work(this_cpu()->marker);
    while (!under_way && lull_marker_drain(marker, alone)) {
        if (!take_back_work())
            return true;
        marker->work += STEP_WORK;
    }
    if (together && marker->work < budget)
        mark_together(budget - marker->work);
    return false;
}

#endif
