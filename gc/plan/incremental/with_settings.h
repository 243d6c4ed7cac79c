/* The program's settings. None of this is linked into one that gives none. */
#ifndef LULL_PLAN_INCREMENTAL_WITH_SETTINGS_H
#define LULL_PLAN_INCREMENTAL_WITH_SETTINGS_H

#include "cycle.h"

/* Whether those that can be changed are sound; and putting them in force, once they are in
 * lull_cycle. The second needs the lock. */
lull_status lull_settings_check(const struct lull_config *config);
void lull_settings_apply(void);

/* A slice that ends after `slice_time`. */
size_t lull_timed_slice(size_t budget);

/* The out-of-memory handler's answer, if there is one. Without the lock. */
bool lull_ask_program(const struct request *request);

/* In budget.c. Follows `cpu_share`, and fills its default in. Needs the lock. */
void lull_budget_apply(void);

/* Whether that is pacing a cycle; and then, charging it for a search of the pool. */
#define budget_is_pacing() lull_pool.refills_quickly
void lull_budget_charge(size_t began);

#endif
