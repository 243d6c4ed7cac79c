/* Finalizer records: side records that hold an object's finalizer or pre-finalizer. */
#ifndef LULL_FEATURES_FINALIZER_RECORD_H
#define LULL_FEATURES_FINALIZER_RECORD_H

#include "side_record.h"

struct finalizer_record {
    struct side_record record;
    union {
        void (*run)(void *object);
        const struct lull_thread *runner; /* replaces it once the call has begun */
    };
    granule dead; /* the object, once it has been found dead */
};

/* Either feature's state starts with this. */
struct finalizer_records {
    struct feature feature;
    struct record_list waiting; /* for their objects to die */
};

/* Records `run` for an object, or drops the record if it is NULL. Takes the lock. */
lull_status lull_finalizer_set(const struct feature_model *model, void *object,
                               void (*run)(void *object));

/* HOOK_FREE: an object that is freed by hand is not finalized. */
bool lull_finalizer_cancel(struct extension *self, void *event);

/* One step of a HOOK_CLEAR pass: the next record, or NULL at the end. If its object is white, the
 * record has `dead` set and has left the index. Needs the lock. */
struct finalizer_record *lull_finalizer_next(struct finalizer_records *records,
                                             struct root_scan *scan);

/* The debug build makes the fields of a dead object fault, before it is queued. */
void lull_debug_isolate(struct bank *bank, granule start);

#endif
