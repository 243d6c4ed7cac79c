/* What the hooks come to on one CPU. Only hooks.h includes this. */
#ifndef LULL_SMP_ABSENT_H
#define LULL_SMP_ABSENT_H

#define lull_smp_lock_to_allocate lull_lock
#define lull_smp_take_turn lull_run_pause
#define lull_smp_drain lull_marker_drain
#define lull_smp_idle_slice(core) lull_cycle_slice()

#define lull_smp_start(taken, size) LULL_OK
#define lull_smp_may_mark(core) true
#define lull_smp_may_end_marking(core) true
#define lull_smp_stop_for_end(core) false
#define lull_smp_cycle_is_futile(core) false
#define lull_smp_has_gone_quiet() false
#define lull_smp_was_waiting() false
#define lull_smp_was_helped() false
#define lull_smp_add_nearby(set, number) false

#define lull_smp_wait(turns) ((void)(turns))
#define lull_smp_confirm() ((void)0)
#define lull_smp_end_pause(run) ((void)0)
#define lull_smp_begin_round(round) ((void)0)
#define lull_smp_stand_still(self, sp) ((void)0)
#define lull_smp_attach(thread) ((void)0)
#define lull_smp_forget_visits(start) ((void)0)

static inline void lull_smp_begin_marking(struct core *core)
{
    for (struct bank *bank = core->banks; bank; bank = bank->next)
        bank->swept = 0;
}

static inline void lull_smp_begin_pause(struct lull_thread *caller)
{
    if (caller)
        caller->lull_private.collecting = true;
}

static inline void lull_smp_switch(struct cpu *cpu, const struct lull_thread *next)
{
    (void)next;
    cpu->previous = cpu->current;
}

/* A thread that keeps spoiling the scan of its context sees that scan out itself. */
static inline void lull_smp_show_self(void)
{
    const struct round *round = &lull_core->round;
    if (round->restarts && lull_marking && round_is_inside(round, current_thread()))
        lull_run(SCAN_SELF);
}

/* A clean round starts a context again if its owner has run since the last piece. */
static inline bool lull_smp_scan_thread(struct round *round, struct lull_thread *thread)
{
    if (thread->lull_private.ran && round_is_inside(round, thread))
        round_restart_context(round);
    thread->lull_private.ran = false;
    return lull_context_scan(round, thread, thread == round->caller ? round->caller_sp : NULL);
}

#endif
