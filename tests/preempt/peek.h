/* The little that the scenes know of the collector's insides, so as to stop it at chosen moments.
 */
#ifndef TESTS_PREEMPT_PEEK_H
#define TESTS_PREEMPT_PEEK_H

#include <lull/status.h>
#include <stdbool.h>

/* Only a heap thread may allocate, so the director builds a scene as the rival, which no scan is
 * told of. It collects offstage, where its own stack keeps nothing alive. */
void pose_as_rival(bool poses);
#define OFFSTAGE(call) (pose_as_rival(false), (void)(call), pose_as_rival(true))

/* Each runs the collector as the idle hook would. Those that mark start a cycle if need be. */
void mark_until_last_root(void);
void mark_until_round_ends(void);
void mark_to_the_end(void);
void sweep_half(const void *middle);
void finish_cycle(void);

/* Calls it as if the caller were on the running thread's stack. */
void with_any_stack(void (*body)(void));

void with_the_lock(void (*body)(void));
bool lock_is_taken(void);
bool is_at_last_root(void);
bool is_white(const void *object);

bool cache_holds_blocks(void);
bool frees_are_waiting(void);
bool is_untouched_at(const void *address);
bool lie_in_one_bank(const void *one, const void *other);

/* lull_remove_memory. What is left of the bank's record then leads any reader astray. */
lull_status remove_and_spoil_bank(void *base);

/* For the handlers' reserve. */
bool idle_work_is_left(void);

/* Whether allocation owes slices, whatever the pacing had worked out. */
void set_debt(bool owed);

#endif
