/* The memory, beside its statics, into which code without the barrier may write pointers: the
 * blocks that it has allocated, and what the program has lent it. */
#ifndef LULL_FEATURES_LENT_H
#define LULL_FEATURES_LENT_H

#include "../base/atomic.h"
#include <lull/internal/library.h>

/* As a size for lull_lend: a block that is such code's own, until lull_adopt. */
#define OWN_BLOCK SIZE_MAX

/* Whether one more can be noted. It may allocate, if a thread calls it. Anywhere. */
bool lull_lent_make_room(void);

/* What can be done about that without collecting. Needs the lock, which a handler may have got. */
void lull_lent_renew_at_once(void *unused);

/* The block is about to be freed. Anywhere. */
void lull_lent_forget(const void *block);

/* Gives each part that lies in a marked object or a listed variable. Needs the lock. */
void lull_lent_visit(void (*visit)(word start, word end));

/* Whether a stack has been lent that may not be running when it is written; and whether anything
 * has been that could not be noted. */
bool lull_lent_a_stack(void);
bool lull_lent_too_much(void);

static inline word listed_start_of(const struct lull_listed_static *listed)
{
    return (word)listed + listed->offset;
}

#endif
