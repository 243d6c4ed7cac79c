/* Mutual exclusion, and each CPU's record. one_cpu.h and smp.h each implement what is named here.
 *
 *   the lock   holds off other mutators, and leaves interrupts on. It covers all of Lull's state,
 *              unless a comment says otherwise. It does not nest, and no handler takes it.
 *   the mask   holds off interrupts too. It covers the little that handlers share, is held only for
 *              a constant time, and nests. Only shut_handlers_out is for longer.
 *
 * On several CPUs each is also a spin lock. The order is the lock, the mask, a row's lock. */
#ifndef LULL_SYNC_SYNC_H
#define LULL_SYNC_SYNC_H

#include "../base/atomic.h"
#include "../base/debug.h"
#include "cache_state.h"
#include <lull/internal/buffer.h>

void lull_lock(void);
void lull_unlock(void);

/* The lock without a wait and without the port, for a caller that stays masked until the second
 * call. On several CPUs it is that of lull_lock_to_allocate. Anywhere. */
bool lull_lock_if_free(void);
void lull_unlock_masked(void);

/* Panics, as one whom lull_port_hold should have held off has run. */
__attribute__((noreturn)) void lull_hold_has_failed(void);

/* The debug build counts how deeply each CPU is masked, for its assertions. */
SHARED unsigned *lull_mask_depth(void);

/* In a process, to keep signals out would cost a system call. There the mask only counts, so that a
 * handler can tell that it has interrupted a masked step, and must change nothing. */
#ifdef LULL_CPU_MASK_COUNT
#define SOFT_MASK 1
#define mask_count (*(signed char *)&LULL_CPU_MASK_COUNT) /* a handler leaves it as it was */
#define count_mask(by) (compiler_fence(), mask_count += (by), compiler_fence())
#define is_reentered() UNLIKELY(mask_count)
#else
#define SOFT_MASK 0
#define count_mask(by) ((void)0)
#define is_reentered() false
#endif

/* Masks this CPU's interrupts, which on one CPU is the whole mask. */
static inline word mask_local(void)
{
    word saved = LULL_CPU_MASK();
    count_mask(1);
    if (DEBUG_BUILD)
        ++*lull_mask_depth();
    return saved;
}

static inline void unmask_local(word saved)
{
    if (DEBUG_BUILD)
        --*lull_mask_depth();
    count_mask(-1);
    LULL_CPU_UNMASK(saved);
}

/* Keeps every handler off this CPU, for longer than a step. */
static inline word shut_handlers_out(void)
{
    if (SOFT_MASK)
        lull_port_hold(LULL_HOLD_HANDLERS);
    return lull_port_mask();
}

static inline void let_handlers_in(word saved)
{
    lull_port_unmask(saved);
    if (SOFT_MASK)
        lull_port_release(LULL_HOLD_HANDLERS);
}

static inline bool is_masked_locally(void)
{
    return *lull_mask_depth();
}

#ifdef LULL_SMP
#include "smp.h"
#else
#include "one_cpu.h"
#endif

/* Keeps the caller on its CPU for a few instructions. */
static inline word disable_migration(void)
{
    return SEVERAL_CPUS ? mask_local() : 0;
}

static inline void enable_migration(word saved)
{
    if (SEVERAL_CPUS)
        unmask_local(saved);
}

/* The mask, where only another CPU could interfere. */
static inline word exclude_other_cpus(void)
{
    return SEVERAL_CPUS ? mask() : 0;
}

static inline void admit_other_cpus(word saved)
{
    if (SEVERAL_CPUS)
        unmask(saved);
}

/* These may be asked at any time: the answer goes with the thread if it migrates. */

static inline struct lull_thread *current_mutator(void)
{
    word saved = disable_migration();
    struct lull_thread *thread = this_cpu()->current;
    enable_migration(saved);
    return thread;
}

static inline bool holds_lock(void)
{
    word saved = disable_migration();
    bool holds = this_cpu()->locked;
    enable_migration(saved);
    return holds;
}

static inline bool in_callback(void)
{
    word saved = disable_migration();
    bool inside = this_cpu()->in_callback;
    enable_migration(saved);
    return inside;
}

static inline bool cpu_has_joined(void)
{
    word saved = disable_migration();
    bool joined = this_cpu()->joined;
    enable_migration(saved);
    return joined;
}

static inline bool may_lock(void)
{
    word saved = disable_migration();
    const struct cpu *cpu = this_cpu();
    bool may = cpu->joined && !cpu->locked && !is_near_the_lock(cpu);
    enable_migration(saved);
    return may && !is_reentered();
}

/* For the few public calls that are allowed inside a callback, which runs under the lock. */
static inline bool lock_unless_held(void)
{
    bool takes = !holds_lock();
    if (takes)
        lull_lock();
    return takes;
}

static inline void unlock_if(bool took)
{
    if (took)
        lull_unlock();
}

#define ASSERT_LOCKED() ASSERT(holds_lock())
#define ASSERT_MASKED() ASSERT(holds_mask())
#define ASSERT_MASKED_LOCALLY() ASSERT(is_masked_locally())

#endif
