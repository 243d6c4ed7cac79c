/* When to collect regions, which, and how large eden may grow. All of it needs the lock. */
#ifndef LULL_REGIONS_POLICY_H
#define LULL_REGIONS_POLICY_H

#include "collection.h"

/* In costs.c. */
void lull_costs_init(struct regions *all);

/* Works out the budget from the settings. */
void lull_costs_aim(struct regions *all);

/* What adding an old region to a collection would cost. */
size_t lull_costs_of(const struct regions *all, const struct region *region);

/* Learns from a collection of `eden_used` granules that took `time`, and sizes eden by it. */
void lull_costs_learn(const struct collection *collection, size_t eden_used, uint64_t time,
                      bool finished);

/* In policy.c. Allocation has taken that many granules in a region. */
void lull_policy_count(struct regions *all, size_t granules);

/* Whether allocation should run TEND_REGIONS before it takes more. */
bool lull_policy_needs_tending(struct regions *all);

/* Tells pacing and idle time how things stand. */
void lull_policy_update(struct regions *all);

/* The extension's `begin`. */
void lull_policy_begin_cycle(struct extension *self);

size_t lull_eden_limit(const struct regions *all);

/* Adds work to the counters. */
void lull_regions_charge(struct regions *all, size_t work);

/* In compact.c: the job COMPACT. */
void lull_compact(struct regions *all);

#endif
