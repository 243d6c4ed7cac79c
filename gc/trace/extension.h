/* Joining the list of extensions, and calling the program's code from a hook. */
#ifndef LULL_TRACE_EXTENSION_H
#define LULL_TRACE_EXTENSION_H

#include "../heap/pool.h"
#include <lull/observer.h>

struct lull_tracer;

/* For tools and moving collections: what an extension keeps alive, all at once. With no function at
 * all, it cannot tell. */
struct root_listing {
    void (*roots)(struct extension *self, struct lull_tracer *tracer); /* to the tracer's `found` */
    bool as_records; /* each of those also has a side record that pins it, or cannot move */
    bool ambiguous;  /* they are words of conservative memory */

    /* Ephemeron values, which live only while both a table and a key do; and the slots of all such
     * values, alive or not. */
    void (*values)(struct extension *self,
                   void (*found)(void *arg, granule table, granule key, word value), void *arg);
    void (*slots)(struct extension *self, struct lull_tracer *tracer);
};

static inline bool is_opaque(const struct root_listing *listing)
{
    return !listing->roots && !listing->values;
}

/* For the hooks on side records. */
struct record_event {
    granule object;
    granule copy; /* where it has moved to */
    bool resized; /* by a mutator, so the copy is new and marked */
    size_t asked; /* extensions, */
    bool found;   /* of which some have a record, */
    bool pins;    /* and one needs the object to stay where it is */
};

/* The layers for gc.h and malloc are compiled apart, and must agree with the core on its layout. */
#ifdef LULL_SMP
#define lull_extend lull_extend_a_library_built_with_LULL_SMP
#else
#define lull_extend lull_extend_a_library_built_without_LULL_SMP
#endif

/* Adds an extension until lull_shutdown, listening to all its hooks but the `muted`. It
 * joins a cycle under way without HOOK_CYCLE_BEGINS, and may miss that cycle's HOOK_CLEAR, by when
 * all that a mutator can hand it is marked. Needs the lock. */
void lull_extend(struct extension *extension, const struct extension_ops *ops, uint32_t muted);

/* Turn some of its hooks, or a trait, on or off. Both need the lock. */
void lull_listen(struct extension *extension, uint32_t hooks, bool on);
void lull_set_trait(struct extension *extension, enum trait trait, bool on);

/* The first with these ops, and the first with a trait; or NULL. Anywhere. */
struct extension *lull_extension_of(const struct extension_ops *ops);
struct extension *lull_extension_with(enum trait trait);

/* Calls HOOK_EVENT. */
void lull_announce(enum lull_event_kind kind);

/* Counts the shutdowns. */
extern unsigned lull_epoch;

/* For a static extension, which must be added again after lull_shutdown. Anywhere. */
static inline bool is_extended_by(const struct extension *extension)
{
    return extension->epoch == lull_epoch + 1;
}

/* Brackets a call to the program's code from a hook or a trace. Inside, even the fast path of
 * allocation fails with LULL_IN_CALLBACK. Needs the lock, or to be this CPU's marker. */
void lull_callback_begin(void);
void lull_callback_end(void);

#endif
