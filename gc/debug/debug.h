/* What the parts of the debug build share. */
#ifndef LULL_DEBUG_DEBUG_H
#define LULL_DEBUG_DEBUG_H

#include "../inspect/walk.h"
#include <lull/stats.h>

/* Tells a sanitizer, if the port has one, which bytes the program may touch. */
#ifndef LULL_CPU_FORBID
#define LULL_CPU_FORBID(start, size) ((void)(start), (void)(size))
#define LULL_CPU_ALLOW(start, size) ((void)(start), (void)(size))
#endif

/* Damage is certain, and ends in a panic. A warning may be a false alarm, or is a mistake that Lull
 * has survived: it is counted, and logged if this returns true, which it does for the first few. */
__attribute__((noreturn)) void lull_debug_damage(const struct lull_fault *fault);
bool lull_debug_warns(void);

/* Whether garbage may still point to something that was freed by hand. Needs the lock. */
bool lull_debug_garbage_may_dangle(void);

/* These fill in `fault`, and return false, if they find one. */
bool lull_debug_free_block_is_intact(struct bank *bank, granule start, struct lull_fault *fault);
bool lull_debug_fence_is_intact(const struct object *object, struct lull_fault *fault);

static inline bool damaged(struct lull_fault *fault, const char *what, const void *where)
{
    fault->what = what;
    fault->where = where;
    fault->type = fault->field = NULL;
    return false;
}

/* An object is *unfinished* from its allocation until its fence is written. */
void lull_debug_begin_object(granule start);
void lull_debug_end_object(const struct object *object);
void lull_debug_forget_objects(void);

/* A typed object is about to become pointer-free, and needs the fence of one. */
void lull_debug_drop_type(const struct object *object);

void lull_debug_check_fence(const struct object *object);

/* Shows `walk` the links in static data that lie in no root. */
void lull_walk_unrooted(struct walk *walk);

#endif
