/* sync.h on several CPUs, and the signalling of handshakes. */
#ifndef LULL_SYNC_SMP_H
#define LULL_SYNC_SMP_H

#include <lull/smp.h>

/* Everything that a CPU has for itself, in cache lines by how often each is written. */
struct cpu {
    OWN_CACHE_LINE struct lull_thread *SHARED current; /* the scheduler writes these two */
    struct lull_thread *SHARED previous;
    SHARED bool joined;
    SHARED unsigned acknowledged; /* the last handshake */
    SHARED size_t acknowledgements;
    /* Its allocation buffer as it was at that handshake, until a holder of the lock releases it.
     * Empty unless `buffer` is. Changes with the mask held. */
    struct lull_buffer retired;

    OWN_CACHE_LINE struct lull_buffer buffer;
    uint16_t hidden_room; /* that buffer's, during a callback */
    bool locked;          /* it has the lock, or is marking in parallel */
    bool in_callback;
    volatile bool queued;                /* for the lock; kept only with SOFT_MASK */
    unsigned busy;                       /* above 0, it puts handshakes off */
    unsigned acquisitions_seen;          /* at its last look at the lock */
    lull_status errors[2];               /* of threads that are not attached, and of handlers */
    const struct lull_thread *displaced; /* see hold.c */
    const void *SHARED lock_site;        /* in the debug build, who has or wants the lock */

    OWN_CACHE_LINE struct cache cache;
    size_t spare_granules; /* as in struct lull_gate */

    /* For parallel marking. While `marking` is set the marker belongs to this CPU; otherwise to the
     * holder of the lock. */
    OWN_CACHE_LINE unsigned marking;
    bool wants_work;
    bool has_work;         /* hints for idle CPUs: its marker is not empty, */
    size_t slices;         /* and is making progress */
    struct marker *marker; /* or NULL */
    size_t uncounted_work;

    uint64_t allocated; /* statistics, under the lock */
    uint64_t mark_work;
    uint64_t sweep_work;
    uint64_t sweep_time;
};

enum lock_mode {
    UNLOCKED,
    LOCKED_TO_ALLOCATE, /* parallel markers go on */
    LOCKED_EXCLUSIVELY
};

/* What the plan does around the lock. */
struct lock_client {
    void (*acquired)(struct cpu *cpu, enum lock_mode mode);
    void (*releasing)(void);
    bool (*must_answer)(const struct cpu *cpu);
    void (*answer)(void);
};

struct smp {
    OWN_CACHE_LINE struct cpu *cpus; /* `max_cpus`, and one more for any higher number */
    size_t max_cpus;
    struct cpu *SHARED last; /* the highest that has ever joined */
    const struct lock_client *client;
    SHARED unsigned handshake;    /* the last that was requested */
    SHARED bool markers_admitted; /* by an exclusive holder of the lock */

    /* A ticket lock, in a line of its own so as not to slow down readers of the rest. */
    OWN_CACHE_LINE unsigned mode;
    SHARED unsigned tickets;
    unsigned served;
    unsigned acquisitions;
    unsigned polls; /* for the acknowledgements of the last handshake */
};

extern struct smp lull_smp;

static inline bool is_started(void)
{
    return lull_smp.cpus;
}

/* Needs the lock, the mask, or migration disabled. */
static inline struct cpu *this_cpu(void)
{
    return &lull_smp.cpus[min_of(lull_port_cpu(), lull_smp.max_cpus)];
}

/* For a loop over all that may have joined. */
static inline struct cpu *first_cpu(void)
{
    return lull_smp.cpus;
}

static inline struct cpu *next_cpu(const struct cpu *cpu)
{
    return cpu < lull_smp.last ? lull_smp.cpus + (cpu - lull_smp.cpus) + 1 : NULL;
}

word lull_smp_mask(void);
void lull_smp_unmask(word saved);
bool lull_smp_holds_mask(void);
unsigned lull_smp_mask_owner(void); /* a CPU's number plus one, or 0 */

static inline word mask(void)
{
    return lull_smp_mask();
}

static inline void unmask(word saved)
{
    lull_smp_unmask(saved);
}

static inline bool holds_mask(void)
{
    return lull_smp_holds_mask();
}

/* Whether a thread of this CPU counts on lull_port_hold. */
static inline bool holds_others_off(const struct cpu *cpu)
{
    return cpu->locked || cpu->busy;
}

/* A signal's handler that waited for the lock here would wait for its own thread. */
static inline bool is_near_the_lock(const struct cpu *cpu)
{
    return SOFT_MASK && (cpu->queued || cpu->busy);
}

/* lull_lock, but parallel markers go on. Its holder may only cut objects from free blocks, and list
 * or merge free blocks: neither moves the borders of any object. */
void lull_lock_to_allocate(void);

/* lull_lock, unless another CPU has used the lock since the caller's last try: two that take turns
 * get less done than either would alone. Then it backs off for a moment, and returns false. */
bool lull_try_lock(void);

/* Whether another CPU waits for the lock, which the caller has. */
static inline bool lock_is_contended(void)
{
    return lull_smp.tickets != lull_smp.served;
}

enum awaited {
    AWAITS_LOCK,
    AWAITS_MASK,
    AWAITS_TILE,
    AWAITS_MARKER,
    AWAITS_ANSWER,
    AWAITS_RESUMPTION,
    AWAITABLES
};

void lull_debug_spin(enum awaited awaited, unsigned turns);

/* One turn of a loop that waits for another CPU. */
static inline void await_turn(enum awaited awaited, unsigned turns)
{
    DEBUG_HOOK(lull_debug_spin(awaited, turns));
    lull_port_relax(turns);
}

/* The same for an answer from a CPU that may itself be waiting for this one's. Without the mask. */
void lull_smp_wait(unsigned turns);

/* For a few instructions, with this CPU's interrupts masked. */
struct spin_lock {
    unsigned locked;
};

void lull_spin_wait(struct spin_lock *lock);

static inline void spin_lock(struct spin_lock *lock)
{
    if (UNLIKELY(__atomic_exchange_n(&lock->locked, 1, __ATOMIC_ACQUIRE)))
        lull_spin_wait(lock);
}

static inline void spin_unlock(struct spin_lock *lock)
{
    RELEASE(lock->locked, 0);
}

/* Handshakes. One CPU requests one and carries on; each of the others acknowledges it where it
 * could preempt its thread. That shows that the CPU has seen all that was stored before the
 * request, that all it stored before can be seen, and that any handler it was running has ended.
 * Both need the lock. */
unsigned lull_handshake_request(void);
bool lull_handshake_is_acknowledged(unsigned handshake);

static inline bool handshake_is_pending(const struct cpu *cpu)
{
    return cpu->joined && cpu->acknowledged != lull_smp.handshake;
}

#define COUNT_ON_CPU(counter, amount) ((void)(this_cpu()->counter += (amount)))

/* Forgets the CPUs and the lock. Needs the mask. */
static inline void cpus_stop(void)
{
    zero_pairs(&lull_smp, sizeof lull_smp);
}

#endif
