/* The way into the collector. A run is one call, made with the caller's registers spilled. It gives
 * its job one pause after another, and mutators run between those. */
#ifndef LULL_PLAN_INCREMENTAL_RUN_H
#define LULL_PLAN_INCREMENTAL_RUN_H

#include "../../sync/entry.h"
#include "cycle.h"

struct run;

/* Does one pause's work, with the lock held, and returns true if it has more. */
typedef bool job(struct run *run);

struct run {
    enum lull_cause cause;
    enum lull_forcing forcing; /* for the statistics, if they cannot tell from that */
    lull_status status;        /* LULL_BAD_STACK or _INHIBITED; the caller reports it, if it must */
    bool locked;               /* the caller holds the lock throughout */
    bool more;
    bool ended;         /* `work_pending` has said so, inside a pause */
    bool sweeps;        /* this pause */
    bool was_masked;    /* by the caller */
    bool repeated;      /* the job's own; false at first */
    bool scanning_self; /* the caller's stack is half scanned, and it must see that out */

    job *job;
    bool (*work_pending)(void *arg); /* ends the run between two pauses; or NULL */
    void *arg;                       /* for that, or for the job */
    size_t goal;                     /* the job's own; 0 at first */
    struct lull_thread *caller;      /* NULL for an idle hook that is no mutator */
    const void *sp;                  /* where its registers are spilled, or NULL if not yet */
    size_t began;                    /* by the clock: the first pause of the program's call, */
    size_t pause_began;              /* the latest, */
    size_t pause_ended;              /* and its end, if a hook has read that; or 0 */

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

static inline bool is_spare_time(const struct run *run)
{
    return run->cause <= LULL_BY_STEP;
}

/* The caller has passed lull_check_thread. The second is for a run with no other settings. */
void lull_run(struct run *run);
lull_status lull_run_job(job *each_pause, enum lull_cause cause, bool locked);

/* The same on behalf of a request, which is the job's `arg`. */
lull_status lull_run_for(struct request *request, job *each_pause, enum lull_cause cause);

/* One pause. Needs the lock. */
void lull_pause(struct run *run);

/* Whether collection is held off for this pause. If so, it has done what may be done. */
bool lull_is_inhibited(struct run *run);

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

/* Ends the marking under way, or a new one, in one go. Strict mode stops no other CPU for that, so
 * on several it marks only a slice. */
void lull_mark_at_once(void);

/* For a pause in which handlers are about to run out of memory, and cannot collect. Starts a cycle,
 * or forces the round that slices cannot do. False if slices are what is needed. */
bool lull_relieve_handlers(struct run *run, bool is_urgent);

/* lull_run for an entered function, whose result is whether more work remains. From any context;
 * reports a failure. */
void lull_run_for_program(void *words, struct run *run);

/* A mutator has woken, and may have to scan its own stack. */
void lull_plan_woke(void);

#endif
