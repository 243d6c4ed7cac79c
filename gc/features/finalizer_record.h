/* What the files for finalizers share. All of it needs the lock. */
#ifndef LULL_FEATURES_FINALIZER_RECORD_H
#define LULL_FEATURES_FINALIZER_RECORD_H

#include "side_record.h"

struct finalizer_record {
    struct side_record record;
    void (*prefinalizer)(void *object); /* either may be NULL */
    void (*finalizer)(void *object);
};

/* The passes of the clearing phase, in order. */
enum finalizer_pass {
    FINDING,
    REVIVING,
    PREFINALIZING,
    QUEUEING
};

struct finalizers {
    struct feature feature;
    struct record_list waiting;                    /* for their objects to die */
    struct record_list dying;                      /* found dead by the clearing under way */
    struct record_list queues[LULL_MAX_HEAPS + 1]; /* by owner; their objects are roots */
    SHARED uint32_t due;                           /* a bit for each queue that is not empty */
    uint32_t unscanned;   /* likewise, of those that this cycle has yet to */
    SHARED bool any_wait; /* a hint for use without the lock */
    enum finalizer_pass pass;
    struct revival revival;
};

/* In place of its pre-finalizer, this marks an object that may be freed as soon as its finalizer
 * returns. */
void lull_finalizer_is_strict(void *object);

/* Moves a record to a list, or drops it if that is NULL. */
void lull_finalizer_move(struct finalizers *all, struct finalizer_record *record,
                         struct record_list *list);

/* HOOK_CLEAR. */
bool lull_finalizers_clear(struct extension *self, void *scan);

/* In finalizer_pacing.c: HOOK_PAUSE_ENDS, also for a new record; and HOOK_ALLOCATE. */
bool lull_finalizers_watch(struct extension *self, void *event);
bool lull_finalizers_look_in_time(struct extension *self, void *request);

/* The debug build makes the fields of a strict object fault, just before it becomes pointer-free.
 */
void lull_debug_isolate(struct bank *bank, granule start);

#endif
