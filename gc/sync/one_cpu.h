/* sync.h on one CPU, where no atomic instruction is needed. */
#ifndef LULL_SYNC_ONE_CPU_H
#define LULL_SYNC_ONE_CPU_H

struct cpu {
    struct lull_thread *current; /* the scheduler writes these two */
    struct lull_thread *previous;
    bool joined; /* from lull_init to lull_shutdown */
    bool locked; /* by the running mutator, since the lock keeps any other from running */
    bool in_callback;
#ifndef LULL_SMALL
    /* The lock masks interrupts if handlers may want it, unless they have promised not to. */
    bool handlers_want_lock;
    bool handlers_spare_lock;
    bool lock_has_masked;
    uint16_t hidden_room; /* its buffer's, during a callback */
    word mask_before_lock;
#endif
};

extern struct cpu lull_cpu;

static inline bool is_started(void)
{
    return lull_cpu.joined;
}

static inline struct cpu *this_cpu(void)
{
    return &lull_cpu;
}

static inline struct cpu *first_cpu(void)
{
    return &lull_cpu;
}

static inline struct cpu *next_cpu(const struct cpu *cpu)
{
    (void)cpu;
    return NULL;
}

static inline word mask(void)
{
    return mask_local();
}

static inline void unmask(word saved)
{
    unmask_local(saved);
}

static inline bool holds_mask(void)
{
    return is_masked_locally();
}

/* Whether a thread of this CPU counts on lull_port_hold. */
static inline bool holds_others_off(const struct cpu *cpu)
{
    return cpu->locked;
}

#define lull_lock_to_allocate lull_lock
#define is_near_the_lock(cpu) false
#define COUNT_ON_CPU(counter, amount) ((void)0)

/* Forgets the mutators and the lock. Needs the mask. */
static inline void cpus_stop(void)
{
    lull_cpu.current = lull_cpu.previous = NULL;
    lull_cpu.joined = lull_cpu.locked = lull_cpu.in_callback = false;
#ifndef LULL_SMALL
    lull_cpu.handlers_spare_lock = false;
#endif
}

#endif
