/* The way into the collector. A run is one call, made with the caller's registers spilled. It gives
 * its job one pause after another, and mutators run between those. */
#ifndef LULL_PLAN_INCREMENTAL_RUN_H
#define LULL_PLAN_INCREMENTAL_RUN_H

#include "cycle.h"

struct run;

/* Does one pause's work, with the lock held, and returns true if it has more. */
typedef bool job(struct run *run);

struct run {
    job *job;
    bool (*work_pending)(void *arg); /* ends the run between two pauses; or NULL */
    void *arg;                       /* for that, or for the job */
    size_t goal;                     /* the job's own; 0 at first */
    struct lull_thread *caller;      /* NULL for an idle hook that is no mutator */
    const void *sp;

    enum lull_cause cause;
    lull_status status; /* LULL_BAD_STACK or _INHIBITED; the caller reports it, if it must */
    bool locked;        /* the caller holds the lock throughout */
    bool more;
    bool ended;         /* `work_pending` has said so, inside a pause */
    bool was_masked;    /* by the caller */
    bool repeated;      /* the job's own; false at first */
    bool scanning_self; /* the caller's stack is half scanned, and it must see that out */

#ifdef LULL_SMP
    unsigned turns; /* in a row, spent waiting for another CPU */
#endif
};

static inline void run_init(struct run *run, job *each_pause, enum lull_cause cause)
{
    zero_words(run, sizeof *run);
    run->job = each_pause;
    run->cause = cause;
    run->more = true;
}

/* The caller has passed lull_check_thread. The second is for a run with no other settings. */
void lull_run(struct run *run);
lull_status lull_run_job(job *each_pause, enum lull_cause cause, bool locked);

/* One pause. Needs the lock. */
void lull_pause(struct run *run);

/* The jobs, in jobs.c. */
job lull_job_spare_time;     /* whatever is worth doing */
job lull_job_assist;         /* slices in proportion to what was allocated */
job lull_job_sweep;          /* one slice, if the sweep is under way */
job lull_job_finish_marking; /* that under way, or else from the start */
job lull_job_collect;        /* until all that was garbage at first is free */

/* Whether spare time has anything to do. Without the lock it is only a hint. */
bool lull_has_work(void);

/* One slice, or a forced rescan if slices lead nowhere. */
void lull_slice_or_force(void);

/* lull_step. */
bool lull_plan_step(void);

/* A mutator has woken, and may have to scan its own stack. */
void lull_plan_woke(void);

#endif
