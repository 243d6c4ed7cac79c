/* What only strict mode does. All of it needs the lock. */
#ifndef LULL_PLAN_INCREMENTAL_STRICT_H
#define LULL_PLAN_INCREMENTAL_STRICT_H

#include "termination.h"

/* The settings have changed. The plugin replaces the first, which is otherwise the second. */
void lull_strict_apply(void);
void lull_strict_apply_alone(void);

/* Whether a clean scan is partway through this mutator's context. */
bool lull_root_scan_is_inside(const struct lull_thread *thread);

/* The current context's owner has run since its last piece; and the same for any mutator, if a
 * clean scan is inside it. */
void lull_restart_context_scan(void);
void lull_note_mutator_ran(const struct lull_thread *thread);

/* Whether a strict scan has come to the caller's own context. */
bool lull_is_at_strict_caller(void);

/* In strict_holes.c. Tells the pacer of holes that are too small; the second, at the next charge.
 */
void lull_look_for_holes(void);
void lull_look_for_holes_soon(void);

/* A caller whose own context is half scanned spends its pauses on that. False if it is not. */
struct run;
void lull_note_scan_of_self(struct run *run);
bool lull_go_on_scanning_self(const struct run *run);

#endif
