/* What finalizers and pre-finalizers have in common: a function noted for an object, and a watch
 * against that function bringing the object back. */
#ifndef LULL_LIFETIME_ENDING_H
#define LULL_LIFETIME_ENDING_H

#include "notes.h"

struct ending {
    struct note note;
    union {
        void (*run)(void *object);
        const struct lull_thread *runner; /* once it has begun */
    };
    granule dead; /* the object, once it has been found dead */
};

/* Either feature's state starts with this. */
struct endings {
    struct feature feature;
    struct notes waiting; /* for their objects to die */
};

/* Notes `run` for an object, or forgets what was noted if it is NULL. Without the lock. */
lull_status lull_ending_set(const struct feature_model *model, void *object,
                            void (*run)(void *object));

/* The `forget` hook: an object that is freed by hand is not finalized. */
void lull_ending_forget(struct extension *self, struct bank *bank, granule start);

/* The next ending of a `clear` hook's pass, with `dead` set and out of the index if it is due. */
struct ending *lull_ending_next(struct endings *endings, struct round *round);

/* Brackets the call of an ending's function; the second frees the note. In between the barrier is
 * on in every phase, and undoes any store that would resurrect the object. Both need the lock. */
void lull_ending_begin(struct ending *ending);
void lull_ending_end(struct ending *ending);

#endif
