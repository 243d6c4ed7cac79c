/* The lock and the mask on several CPUs. The order is: the lock, the mask, a tile's lock. */
#include "internal.h"

#ifdef LULL_SMP

enum {
    /* A CPU may be stopped by a long handler or by a hypervisor while its turn comes. Those behind
     * it take the lock once they have seen it free this many times. */
    PATIENCE = 32,
    STANDING_BACK = 100 /* turns */
};

/* These are static so that the mask works before lull_init. */
static _Alignas(CACHE_LINE) unsigned mask_owner; /* a CPU's number plus one, or 0 */
static unsigned mask_depth;

/* Waits with interrupts as the caller had them, so that waiting adds nothing to their latency. */
word lull_smp_mask(void)
{
    for (unsigned turns = 0;;) {
        word saved = mask_here();
        unsigned self = lull_port_cpu() + 1;
        unsigned owner = 0;
        if (ACQUIRE(mask_owner) == self ||
            __atomic_compare_exchange_n(&mask_owner, &owner, self, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED)) {
            mask_depth++;
            return saved;
        }
        unmask_here(saved);
        while (ACQUIRE(mask_owner))
            lull_port_relax(turns++);
    }
}

void lull_smp_unmask(word saved)
{
    if (!--mask_depth)
        RELEASE(mask_owner, 0);
    unmask_here(saved);
}

struct tile_lock *lull_tile_locks;

void lull_tile_wait(struct tile_lock *lock)
{
    unsigned turns = 0;
    do {
        while (ACQUIRE(lock->locked))
            lull_port_relax(turns++);
    } while (__atomic_exchange_n(&lock->locked, 1, __ATOMIC_ACQUIRE));
}

/* The CPU that is waited for may itself be waiting for this one's answer. */
void lull_smp_wait(unsigned turns)
{
    lull_smp_answer();
    lull_port_relax(turns);
}

/* Sequentially consistent, or the look at the markers that follows could pass it. */
static bool grab(struct crowd *crowd, enum lock_state state)
{
    unsigned free = UNLOCKED;
    return __atomic_compare_exchange_n(&crowd->locked, &free, state, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_RELAXED);
}

static bool grab_unless_queued(struct crowd *crowd, enum lock_state state)
{
    return crowd->tickets == ACQUIRE(crowd->served) && !ACQUIRE(crowd->locked) &&
           grab(crowd, state);
}

static void queue_up(struct crowd *crowd, enum lock_state state)
{
    unsigned ticket = crowd->tickets++;
    unsigned seen_free = 0;
    for (unsigned turns = 0;; lull_smp_wait(turns++)) {
        seen_free = ACQUIRE(crowd->locked) ? 0 : seen_free + 1;
        bool has_turn = (int)(ticket - ACQUIRE(crowd->served)) <= 0;
        if (seen_free > (has_turn ? 0 : PATIENCE) && grab(crowd, state))
            break;
    }
    RELEASE(crowd->served, crowd->served + 1);
}

static void enter(struct core *core, struct cpu *cpu, enum lock_state state)
{
    cpu->peer.busy++;
    compiler_fence(); /* an answer from here on would leave a buffer that nobody gives back */
    cpu->peer.entries_seen = core->crowd.entries + 1;
    RELEASE(core->crowd.entries, cpu->peer.entries_seen);
    if (state == EXCLUSIVE)
        lull_smp_gather_markers(core);
    lull_smp_release_left(cpu); /* before its buffer can be filled again */
}

/* Stores only what has changed, as every CPU keeps this line in its cache. */
static void publish_hints(struct core *core)
{
    bool has_work = core->phase != LULL_RESTING || core->free < core->pacing.idle_below;
    if (core->crowd.has_work != has_work)
        core->crowd.has_work = has_work;
    if (core->crowd.owed != pacing_is_owed(&core->pacing))
        core->crowd.owed = pacing_is_owed(&core->pacing);
}

static inline void lock_as(enum lock_state state)
{
    struct core *core = lull_core;
    lull_port_hold(LULL_HOLD_THREADS);
    struct cpu *cpu = this_cpu();
    if (!cpu->lock_depth) {
        if (!grab_unless_queued(&core->crowd, state))
            queue_up(&core->crowd, state);
        enter(core, cpu, state);
    }
    cpu->lock_depth++;
}

void lull_lock(void)
{
    lock_as(EXCLUSIVE);
}

void lull_smp_lock_to_allocate(void)
{
    lock_as(DEBUG_BUILD ? EXCLUSIVE : BESIDE_MARKERS);
}

bool lull_smp_lock_is_wanted(void)
{
    return lull_core->crowd.tickets != lull_core->crowd.served;
}

/* Even a look at the lock takes its cache line from the CPU that is using it. */
static void stand_back(const struct crowd *crowd)
{
    for (unsigned turns = 0; turns < STANDING_BACK && !crowd->gate_open; turns++)
        lull_port_relax(turns);
}

bool lull_smp_try_lock(void)
{
    struct core *core = lull_core;
    struct crowd *crowd = &core->crowd;
    lull_port_hold(LULL_HOLD_THREADS);
    struct cpu *cpu = this_cpu();
    if (!cpu->lock_depth) {
        unsigned seen = cpu->peer.entries_seen;
        cpu->peer.entries_seen = ACQUIRE(crowd->entries);
        if (cpu->peer.entries_seen != seen || !grab_unless_queued(crowd, EXCLUSIVE)) {
            lull_port_release(LULL_HOLD_THREADS);
            stand_back(crowd);
            return false;
        }
        enter(core, cpu, EXCLUSIVE);
    }
    cpu->lock_depth++;
    return true;
}

void lull_unlock(void)
{
    struct core *core = lull_core;
    struct cpu *cpu = this_cpu();
    bool asked = false;
    if (!--cpu->lock_depth) {
        publish_hints(core);
        RELEASE(core->crowd.locked, UNLOCKED);
        compiler_fence(); /* no answer comes while this CPU has the lock */
        cpu->peer.busy--;
        compiler_fence(); /* a question that comes from here on is not put off */
        asked = lull_smp_is_asked(cpu);
    }
    lull_port_release(LULL_HOLD_THREADS);
    if (asked)
        lull_smp_answer();
}

#endif
