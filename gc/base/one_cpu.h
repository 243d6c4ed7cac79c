/* What the seam to several CPUs comes to when there is one. smp/seam.h has the other half, and says
 * what each function is for. Only core.h includes either. */
#ifndef LULL_BASE_ONE_CPU_H
#define LULL_BASE_ONE_CPU_H

static inline struct cpu *this_cpu(void)
{
    return &lull_core->cpu;
}

static inline struct cpu *first_cpu(struct core *core)
{
    return &core->cpu;
}

static inline struct cpu *next_cpu(const struct cpu *cpu)
{
    (void)cpu;
    return NULL;
}

static inline struct marker *marker_of(const struct cpu *cpu)
{
    (void)cpu;
    return NULL;
}

static inline struct lull_buffer *own_buffer(void)
{
    return &lull_buffer;
}

static inline size_t buffered_granules(void)
{
    return lull_buffer.room;
}

static inline bool is_default_buffer(granule start)
{
    return lull_buffer.bank && lull_buffer.start == start;
}

static inline word pin(void)
{
    return 0;
}

static inline void unpin(word saved)
{
    (void)saved;
}

static inline word mask(void)
{
    return mask_here();
}

static inline void unmask(word saved)
{
    unmask_here(saved);
}

static inline word exclude_others(void)
{
    return 0;
}

static inline void admit_others(word saved)
{
    (void)saved;
}

static inline word mask_buffer(const struct lull_buffer *named)
{
    (void)named;
    return mask_here();
}

static inline void unmask_buffer(const struct lull_buffer *named, word saved)
{
    (void)named;
    unmask_here(saved);
}

static inline bool buffer_may_serve(const struct lull_buffer *named, size_t granules)
{
    return granules < named->room;
}

static inline size_t most_buffer_room(const struct lull_buffer *named, size_t granules)
{
    (void)named;
    (void)granules;
    return SIZE_MAX;
}

#define bump_inline lull_bump

static inline bool cpu_has_joined(void)
{
    return true;
}

static inline bool may_lock(void)
{
    return !this_cpu()->in_callback;
}

static inline void tally_allocation(size_t taken, size_t given_back)
{
    (void)taken;
    (void)given_back;
}

static inline void tally_work(size_t marked, size_t swept)
{
    (void)marked;
    (void)swept;
}

static inline void tally_sweep_time(uint64_t time)
{
    (void)time;
}

static inline bool barrier_is_unseen(const struct core *core)
{
    (void)core;
    return false;
}

static inline bool cycle_has_work(const struct core *core)
{
    return core->phase != LULL_RESTING || core->free < core->pacing.idle_below;
}

static inline bool may_be_marking(const struct core *core)
{
    return core->phase == LULL_MARKING;
}

static inline bool allocation_owes(const struct core *core)
{
    return pacing_is_owed(&core->pacing);
}

static inline void lull_stop_others(void)
{
}

static inline void lull_resume_others(void)
{
}

static inline void hold_handlers(void)
{
    lull_port_hold(LULL_HOLD_HANDLERS);
}

static inline void release_handlers(void)
{
    lull_port_release(LULL_HOLD_HANDLERS);
}

#endif
