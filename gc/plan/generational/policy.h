/* When to collect regions, which, and how large eden may grow. All of it needs the lock. */
#ifndef LULL_PLAN_GENERATIONAL_POLICY_H
#define LULL_PLAN_GENERATIONAL_POLICY_H

#include "../incremental/run.h"
#include "collection.h"

/* In costs.c. */
void lull_costs_init(struct regions *all);

/* Derives a collection's budget of work from the pause target. */
void lull_costs_aim(struct regions *all);

/* What adding an old region to a collection would cost. */
size_t lull_costs_of(const struct regions *all, const struct region *region);

/* Learns from a collection of `eden_used` granules that took `time`, and sizes eden by it. */
void lull_costs_learn(const struct collection *collection, size_t eden_used, uint64_t time,
                      bool finished);

/* In payback.c. The second and third add to the balance, from which lull_regions_charge takes. */
void lull_payback_start(struct regions *all);
void lull_payback_forgive(struct regions *all);
void lull_payback_allocated(struct regions *all, size_t granules);
void lull_payback_reclaimed(struct regions *all, size_t granules);
bool lull_payback_covers_collection(const struct regions *all);

/* In policy.c. Allocation has taken that many granules in a region. */
void lull_policy_count(struct regions *all, size_t granules);

/* Whether allocation should run lull_job_regions before it takes more memory. */
bool lull_policy_has_work(struct regions *all);

/* Updates the pacer's triggers, and asks for idle time if there is work for it. */
void lull_policy_update(struct regions *all);

job lull_job_regions; /* one collection or one step of upkeep, if either is due */

size_t lull_eden_limit(const struct regions *all);

/* Adds work to the counters. */
void lull_regions_charge(struct regions *all, size_t work);

#endif
