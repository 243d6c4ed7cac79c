/* The seam through which optional features take part in a cycle. The core knows none of them by
 * name, so the linker drops those that a program does not call.
 *
 * Every hook is optional, and runs with the lock held and interrupts on: beside the threads of
 * other CPUs, but not their markers. Those that return bool do one bounded piece for each call, add
 * its cost to `marker.work`, and return true when done. */
#ifndef LULL_COLLECT_EXTENSION_H
#define LULL_COLLECT_EXTENSION_H

#include "../memory/bank.h"

struct lull_tracer;
struct round;

/* The order in which extensions are called. */
enum rank {
    RANK_ROOTS,
    RANK_PRE_FINALIZERS,
    RANK_WEAK,
    RANK_FINALIZERS
};

struct extension;

/* For tools: what an extension keeps alive, at one go. With neither function it cannot tell. */
struct listing {
    const char *name;
    void (*roots)(struct extension *self, struct lull_tracer *tracer); /* to the tracer's `found` */

    /* Values that live only while both a table and a key do. */
    void (*values)(struct extension *self,
                   void (*found)(void *arg, granule table, granule key, word value), void *arg);

    /* For regions: where every such value lies, alive or not, to the tracer's `found`. */
    void (*slots)(struct extension *self, struct lull_tracer *tracer);
};

struct extension {
    struct extension *SHARED next;
    enum rank rank;

    /* A cycle is about to begin. */
    void (*begin)(struct extension *self);

    /* In every round, with the mark stack empty: may push up to `marker.piece` candidates. The
     * round's `part` and `at` are 0 at the first call, and are the extension's until the last.
     * A spoilt round may be dropped between any two calls. */
    bool (*scan_roots)(struct extension *self, struct round *round);

    /* When nothing is grey, on the same terms: marks what the marks so far imply. All extensions
     * are asked again until a pass marks nothing. */
    bool (*settle)(struct extension *self, struct round *round);

    /* Marking has just ended, and the other CPUs have stood still since before it did. Unless the
     * last round was a clean one, no thread has run since that began. */
    void (*marked)(struct extension *self);

    /* Between marking and sweeping. White objects are dead but intact; one that is made black
     * survives, alone. New objects are born marked. `part` and `at` serve as above. */
    bool (*clear)(struct extension *self, struct round *round);

    /* An object is about to be freed by hand. In any phase; one bounded step. */
    void (*forget)(struct extension *self, struct bank *bank, granule start);

    /* Whether an object may be neither freed by hand nor resized. One bounded step. */
    bool (*holds)(const struct extension *self, granule start);

    const struct listing *listing; /* if it keeps anything alive */
};

/* The layers for gc.h and malloc are compiled apart, and must agree with the core on its layout. */
#ifdef LULL_SMP
#define lull_extend lull_extend_a_library_built_with_LULL_SMP
#else
#define lull_extend lull_extend_a_library_built_without_LULL_SMP
#endif

/* Adds an extension for good. It joins a cycle that is under way without a `begin`, and may miss
 * that cycle's `clear`, by when all that a thread can hand it is marked. Needs the lock. */
void lull_extend(struct extension *extension);

/* For one with static state, which must be added again after lull_shutdown. Needs the lock. */
bool lull_is_extended_by(const struct extension *wanted);

/* Brackets a call to the user's code from a hook or a trace. Inside, calls that could allocate,
 * free or collect are refused with LULL_IN_CALLBACK. Needs the lock, or to be this CPU's marker. */
void lull_callback_begin(void);
void lull_callback_end(void);

#endif
