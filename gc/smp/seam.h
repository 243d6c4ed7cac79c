/* The seam to several CPUs. base/one_cpu.h has the other half. Only core.h includes either. */
#ifndef LULL_SMP_SEAM_H
#define LULL_SMP_SEAM_H

#include <lull/smp.h>

/* The caller must be kept on its CPU: by the lock, the mask, or a pin. */
static inline struct cpu *this_cpu(void)
{
    const struct core *core = lull_core;
    return &core->crowd.cpus[min_of(lull_port_cpu(), core->config.max_cpus)];
}

/* For a loop over all that may have joined. */
static inline struct cpu *first_cpu(struct core *core)
{
    return core->crowd.cpus;
}

static inline struct cpu *next_cpu(const struct cpu *cpu)
{
    struct cpu *cpus = lull_core->crowd.cpus;
    return cpu < lull_core->crowd.last ? cpus + (cpu - cpus) + 1 : NULL;
}

/* Its own, beside the core's; or NULL. Needs the lock. */
static inline struct marker *marker_of(const struct cpu *cpu)
{
    return cpu->peer.marker;
}

/* The one that &lull_buffer stands for. */
static inline struct lull_buffer *own_buffer(void)
{
    return &this_cpu()->peer.buffer;
}

/* In the default heap's buffers. Needs the lock. */
static inline size_t buffered_granules(void)
{
    size_t granules = 0;
    for (struct cpu *cpu = first_cpu(lull_core); cpu; cpu = next_cpu(cpu))
        granules += ACQUIRE(cpu->peer.buffer.room) + ACQUIRE(cpu->peer.left.room);
    return granules;
}

/* Whether one of them starts here. With the other CPUs stopped, wherever that was. */
static inline bool is_default_buffer(granule start)
{
    for (const struct cpu *cpu = first_cpu(lull_core); cpu; cpu = next_cpu(cpu)) {
        const struct peer *peer = &cpu->peer;
        if (((peer->buffer.room || cpu->in_callback) && peer->buffer.start == start) ||
            (peer->left.room && peer->left.start == start))
            return true;
    }
    return false;
}

/* Keeps the caller on its CPU for a few instructions. */
static inline word pin(void)
{
    return mask_here();
}

static inline void unpin(word saved)
{
    unmask_here(saved);
}

/* The mask keeps the other CPUs out too. */
word lull_smp_mask(void);
void lull_smp_unmask(word saved);

static inline word mask(void)
{
    return lull_smp_mask();
}

static inline void unmask(word saved)
{
    lull_smp_unmask(saved);
}

/* Make mask_here up to the whole mask. */
static inline word exclude_others(void)
{
    return mask();
}

static inline void admit_others(word saved)
{
    unmask(saved);
}

/* What a buffer is cut under: for the CPU's own, no more than its interrupts masked. The debug
 * build's hooks need the whole mask. */
static inline bool is_private(const struct lull_buffer *named)
{
    return named == &lull_buffer && !DEBUG_BUILD;
}

static inline word mask_buffer(const struct lull_buffer *named)
{
    return is_private(named) ? mask_here() : mask();
}

static inline void unmask_buffer(const struct lull_buffer *named, word saved)
{
    if (is_private(named))
        unmask_here(saved);
    else
        unmask(saved);
}

/* A hint, which saves masking for nothing. It is false before lull_init. */
static inline bool buffer_may_serve(const struct lull_buffer *named, size_t granules)
{
    (void)named;
    (void)granules;
    return lull_core;
}

/* The most that a buffer may be given beside a new object. Needs the lock. */
static inline size_t most_buffer_room(const struct lull_buffer *named, size_t granules)
{
    /* The stress switch may have been turned on while the caller waited for the lock. */
    if (lull_core->stress || granules >= TILE_GRANULES)
        return 0;
    return named == &lull_buffer ? SIZE_MAX : TILE_GRANULES - 1;
}

/* lull_bump, which knows of no buffer but that of a single CPU. */
#define bump_inline(size, plane, object) false

/* Whether the caller's CPU has called lull_smp_join. */
static inline bool cpu_has_joined(void)
{
    word saved = pin();
    bool joined = this_cpu()->peer.joined;
    unpin(saved);
    return joined;
}

/* Whether a thread may take the lock: it is in no callback, and its CPU has joined. */
static inline bool may_lock(void)
{
    word saved = pin();
    const struct cpu *cpu = this_cpu();
    bool may = cpu->peer.joined && !cpu->in_callback;
    unpin(saved);
    return may;
}

/* For lull_get_cpu_stats. Needs the lock. */
static inline void tally_allocation(size_t taken, size_t given_back)
{
    this_cpu()->peer.allocated += ((uint64_t)taken - given_back) * GRANULE_BYTES;
}

static inline void tally_work(size_t marked, size_t swept)
{
    this_cpu()->peer.mark_work += marked;
    this_cpu()->peer.sweep_work += swept;
}

static inline void tally_sweep_time(uint64_t time)
{
    this_cpu()->peer.sweep_time += time;
}

/* Whether marking has begun, but some CPU may still be storing without the barrier. */
static inline bool barrier_is_unseen(const struct core *core)
{
    return core->crowd.starting;
}

/* Hints, for those without the lock. */
static inline bool cycle_has_work(const struct core *core)
{
    return core->crowd.has_work;
}

static inline bool may_be_marking(const struct core *core)
{
    (void)core;
    return true;
}

static inline bool allocation_owes(const struct core *core)
{
    return core->crowd.owed;
}

/* Between these two no heap thread runs on any CPU, all contexts can be read, and the default heap
 * has no buffers. They nest, and need the lock, outside any callback. */
void lull_stop_others(void);
void lull_resume_others(void);

/* LULL_HOLD_HANDLERS on every CPU, while the others are stopped. */
void lull_smp_hold_handlers(void);
void lull_smp_release_handlers(void);

static inline void hold_handlers(void)
{
    lull_smp_hold_handlers();
}

static inline void release_handlers(void)
{
    lull_smp_release_handlers();
}

#endif
