/* The mask and the lock on several CPUs. */
#include "sync.h"

#ifdef LULL_SMP

enum {
    /* A CPU may be stalled by a long handler or by a hypervisor while its turn comes. Those behind
     * it take the lock once they have seen it free this many times. */
    PATIENCE = 32,
    BACK_OFF_TURNS = 100,
    SHORT_WAIT_TURNS = 256
};

struct smp lull_smp;

/* Apart from the rest, so that the mask works before lull_init. */
static OWN_CACHE_LINE unsigned mask_owner; /* a CPU's number plus one, or 0 */
static unsigned mask_depth;

SHARED unsigned *lull_mask_depth(void)
{
    static SHARED unsigned depths[LULL_MAX_CPUS + 1];
    return &depths[min_of(lull_port_cpu(), LULL_MAX_CPUS)];
}

/* Waits with interrupts as the caller had them, so that waiting adds nothing to their latency. */
word lull_smp_mask(void)
{
    for (unsigned turns = 0;;) {
        word saved = mask_local();
        unsigned self = lull_port_cpu() + 1;
        unsigned owner = 0;
        if (ACQUIRE(mask_owner) == self ||
            __atomic_compare_exchange_n(&mask_owner, &owner, self, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED)) {
            mask_depth++;
            return saved;
        }
        unmask_local(saved);
        while (ACQUIRE(mask_owner))
            await_turn(AWAITS_MASK, turns++);
    }
}

void lull_smp_unmask(word saved)
{
    if (!--mask_depth)
        RELEASE(mask_owner, 0);
    unmask_local(saved);
}

bool lull_smp_holds_mask(void)
{
    return is_masked_locally() && ACQUIRE(mask_owner) == lull_port_cpu() + 1;
}

unsigned lull_smp_mask_owner(void)
{
    return ACQUIRE(mask_owner);
}

void lull_spin_wait(struct spin_lock *lock)
{
    unsigned turns = 0;
    do {
        while (ACQUIRE(lock->locked))
            await_turn(AWAITS_TILE, turns++);
    } while (__atomic_exchange_n(&lock->locked, 1, __ATOMIC_ACQUIRE));
}

void lull_smp_wait(unsigned turns)
{
    lull_smp.client->answer();
    await_turn(AWAITS_ANSWER, turns);
}

/* Sequentially consistent, or the look at the markers that follows could pass it. */
static bool grab(enum lock_mode mode)
{
    unsigned free = UNLOCKED;
    return __atomic_compare_exchange_n(&lull_smp.mode, &free, mode, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_RELAXED);
}

static bool grab_unless_queued(enum lock_mode mode)
{
    return lull_smp.tickets == ACQUIRE(lull_smp.served) && !ACQUIRE(lull_smp.mode) && grab(mode);
}

/* An answer may scan the caller's stack, which is better done after the unlock, with nobody held
 * off. But a holder that collects may be waiting for just that. */
static void wait_in_queue(unsigned turns)
{
    if (turns >= SHORT_WAIT_TURNS || handshake_is_pending(this_cpu()))
        lull_smp.client->answer();
    await_turn(AWAITS_LOCK, turns);
}

static void queue_up(enum lock_mode mode)
{
    unsigned ticket = lull_smp.tickets++;
    unsigned seen_free = 0;
    for (unsigned turns = 0;; wait_in_queue(turns++)) {
        seen_free = ACQUIRE(lull_smp.mode) ? 0 : seen_free + 1;
        bool has_turn = (int)(ticket - ACQUIRE(lull_smp.served)) <= 0;
        if (seen_free > (has_turn ? 0 : PATIENCE) && grab(mode))
            break;
    }
    RELEASE(lull_smp.served, lull_smp.served + 1);
}

static inline void set_queued(struct cpu *cpu, bool queued)
{
    compiler_fence();
    if (SOFT_MASK)
        cpu->queued = queued;
    compiler_fence();
}

static void enter(struct cpu *cpu, enum lock_mode mode)
{
    cpu->busy++;
    set_queued(cpu, false);
    compiler_fence(); /* a handshake from here on would retire a buffer that nobody releases */
    cpu->locked = true;
    cpu->acquisitions_seen = lull_smp.acquisitions + 1;
    RELEASE(lull_smp.acquisitions, cpu->acquisitions_seen);
    lull_smp.client->acquired(cpu, mode);
}

static inline void note_lock_site(struct cpu *cpu, const void *site)
{
    if (DEBUG_BUILD)
        cpu->lock_site = site;
}

static inline void lock_as(enum lock_mode mode, const void *site)
{
    ASSERT(!holds_lock() && !lull_port_in_handler());
    lull_port_hold(LULL_HOLD_THREADS);
    struct cpu *cpu = this_cpu();
    if (UNLIKELY(cpu->locked)) /* it would wait for a thread that it has displaced */
        lull_hold_has_failed();
    note_lock_site(cpu, site);
    set_queued(cpu, true);
    if (!grab_unless_queued(mode))
        queue_up(mode);
    enter(cpu, mode);
}

void lull_lock(void)
{
    lock_as(LOCKED_EXCLUSIVELY, __builtin_return_address(0));
}

void lull_lock_to_allocate(void)
{
    lock_as(DEBUG_BUILD ? LOCKED_EXCLUSIVELY : LOCKED_TO_ALLOCATE, __builtin_return_address(0));
}

/* Even a look at the lock takes its cache line from the CPU that is using it. */
static void back_off(void)
{
    for (unsigned turns = 0; turns < BACK_OFF_TURNS && !lull_smp.markers_admitted; turns++)
        lull_port_relax(turns);
}

bool lull_try_lock(void)
{
    ASSERT(!holds_lock());
    lull_port_hold(LULL_HOLD_THREADS);
    struct cpu *cpu = this_cpu();
    unsigned seen = cpu->acquisitions_seen;
    cpu->acquisitions_seen = ACQUIRE(lull_smp.acquisitions);
    set_queued(cpu, true);
    if (cpu->acquisitions_seen != seen || !grab_unless_queued(LOCKED_EXCLUSIVELY)) {
        set_queued(cpu, false);
        lull_port_release(LULL_HOLD_THREADS);
        back_off();
        return false;
    }
    note_lock_site(cpu, __builtin_return_address(0));
    enter(cpu, LOCKED_EXCLUSIVELY);
    return true;
}

void lull_unlock(void)
{
    const struct lock_client *client = lull_smp.client;
    struct cpu *cpu = this_cpu();
    if (UNLIKELY(!cpu->locked))
        lull_port_panic("lull_port_hold has let a thread move to another CPU inside Lull");
    client->releasing();
    note_lock_site(cpu, NULL);
    cpu->locked = false;
    RELEASE(lull_smp.mode, UNLOCKED);
    compiler_fence(); /* no handshake is answered while this CPU has the lock */
    cpu->busy--;
    compiler_fence(); /* and one that comes from here on is not put off */
    bool due = client->must_answer(cpu);
    lull_port_release(LULL_HOLD_THREADS);
    if (due)
        client->answer();
}

static bool any_cpu_marks(void)
{
    const struct cpu *cpu = first_cpu();
    while (cpu && !__atomic_load_n(&cpu->marking, __ATOMIC_SEQ_CST))
        cpu = next_cpu(cpu);
    return cpu;
}

/* The debug build keeps the markers out. One of them may be stuck in a handler that wants a spin
 * lock of the caller's, so it is not waited for. */
bool lull_lock_if_free(void)
{
    const enum lock_mode mode = DEBUG_BUILD ? LOCKED_EXCLUSIVELY : LOCKED_TO_ALLOCATE;
    struct cpu *cpu = this_cpu();
    if (!cpu->joined || cpu->locked || cpu->busy || cpu->queued || !grab_unless_queued(mode))
        return false;
    if (DEBUG_BUILD && any_cpu_marks()) {
        RELEASE(lull_smp.mode, UNLOCKED);
        return false;
    }
    note_lock_site(cpu, __builtin_return_address(0));
    enter(cpu, LOCKED_TO_ALLOCATE);
    return true;
}

/* A handshake's interrupt has waited for the mask, so there is none to answer here. */
void lull_unlock_masked(void)
{
    struct cpu *cpu = this_cpu();
    lull_smp.client->releasing();
    note_lock_site(cpu, NULL);
    cpu->locked = false;
    RELEASE(lull_smp.mode, UNLOCKED);
    cpu->busy--;
}

#endif
