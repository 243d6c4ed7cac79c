/* What each of the collector's callers gets done in one pause. */
#ifndef LULL_COLLECT_JOBS_H
#define LULL_COLLECT_JOBS_H

#include "cycle.h"

struct core;
struct lull_thread;

/* One call into the collector, which may take many pauses. */
struct run {
    enum job job;
    bool (*work_pending)(void *arg);
    void *arg;
    lull_status status;
    bool more;
    bool scanning_self; /* the caller's stack is half scanned, and it must see that out */
    size_t ends_at;     /* the count of cycles when it is done; 0 at first */
    unsigned turns;     /* in a row, spent waiting for another CPU */
};

/* Whether idle time has anything to do. Without the lock it is only a hint. */
bool lull_has_work(const struct core *core);

/* The heap threads are held off from its start to its end. `caller` has pushed its registers at
 * `sp`, and is NULL for a plain idle hook. */
void lull_run_pause(struct core *core, struct run *run, struct lull_thread *caller, const void *sp);

/* True if the job has more to do. Needs the lock. */
bool lull_do_job(struct core *core, struct run *run);

#endif
