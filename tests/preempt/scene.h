/* A small heap with one of each kind of place that a pointer can lie in, and a record of what ought
 * to be alive.
 *
 * Each *token* is an object with a single reference. That starts in the last words that a round
 * scans, so the token stays white for as long as possible, and adversaries move it to places that
 * have been scanned already. No stale word can keep it alive instead: the records and the
 * director's stack are no roots, and the victim's stack starts as zeros and is dropped at its end.
 */
#ifndef TESTS_PREEMPT_SCENE_H
#define TESTS_PREEMPT_SCENE_H

#include <lull/heap.h>
#include <lull/thread.h>

/* Every object is an array of these. */
struct cell {
    uintptr_t stamp;
    struct cell *volatile slot[3];
};

extern const struct lull_type cell_type;

enum style {
    AS_DATA,
    AS_PLAIN,
    AS_TYPED
};

enum {
    LONG_CELLS = 3,  /* too long for the marker to scan in one piece */
    BIG_CELLS = 130, /* longer than a tile */
    RIVAL_WORDS = 40 /* so that a slice ends between its two ends */
};

/* The places that tokens are moved to. The first five are objects. */
enum place {
    SHORT_TYPED,
    LONG_TYPED,
    SHORT_PLAIN,
    LONG_PLAIN,
    DOOMED, /* an adversary may free it */
    GUARDED_ROOT,
    PLAIN_ROOT,
    RIVAL_CONTEXT,
    PLACES
};

enum name {
    FIRST_TOKEN = GUARDED_ROOT,  /* one for each place */
    GIFT = FIRST_TOKEN + PLACES, /* the victim's token */
    CHILD_OF_GIFT,
    CHILD_OF_TYPED,
    CHILD_OF_PLAIN,
    SUBJECT, /* these four are the operation's to make */
    RESULT,
    CHILD_OF_RESULT,
    FINALIZED,
    SPARE,          /* for an adversary to free */
    FIRST_NEWCOMER, /* and these the adversary's, one of each style */
    FIRST_GARBAGE = FIRST_NEWCOMER + 3,
    NAMES = FIRST_GARBAGE + 4
};

/* Where the collector stands when the operation begins. */
enum state {
    RESTING,
    IN_DEBT,      /* the next slow allocation pays for slices */
    EXHAUSTED,    /* the next slow allocation forces a round */
    FIRST_ROUND,  /* every place has been scanned, and the tokens are white */
    EVADED,       /* the tokens have escaped the first round, and the second is about to begin */
    SECOND_ROUND, /* it has got as far as FIRST_ROUND */
    UNSWEPT,
    HALF_SWEPT,
    STATES
};

enum mode {
    PLAIN_C, /* with the promises of handlers and fields */
    STRICT,
    SEALED,      /* the places are permanent, and the tokens are not */
    NO_RESERVE,  /* plain C, with the short cuts that a reserve for handlers turns off */
    NO_PROMISES, /* plain C, and no store has the barrier, even in a handler */
    MODES
};

extern const char *const state_names[STATES];
extern const char *const mode_names[MODES];

struct scene {
    struct {
        struct cell *place[DOOMED + 1];
        struct cell *token;
        struct cell *subject;
        struct cell *result;
        struct cell *holder;
        struct cell *table;
        struct cell *newcomer[3];
    } guarded;
    struct cell *volatile plain_root;
    struct cell *volatile rival_context[RIVAL_WORDS];
    struct lull_thread victim;
    struct lull_thread rival;
    struct lull_heap *heap;
    enum mode mode;
    bool handler_allocated;
    const char *failure; /* the first */
    int culprit;         /* the object that it is about, or -1 */
};

extern struct scene scene;

/* Starts Lull for a mode, with the given promises unless that mode has none. */
lull_status init_for_mode(void *pool, size_t size, enum mode mode, unsigned promises);

/* `furnish`, if any, adds to the scene while the collector is still resting. */
void scene_build(enum mode mode, enum state state, void (*furnish)(void),
                 const void *director_stack_top);

/* The director is the rival while it says so. At other times the rival's stack counts as empty. */
void attach_threads(const void *director_stack_top);

extern bool handlers_are_reported; /* by lull_port_in_handler */

/* Ends the cycle, runs another, and compares the heap with the records. */
void scene_check(void);

void expect(bool holds, const char *failure);
void succeeds(lull_status status);

/* Checks that a new object is zeroed unless it is data, then stamps and records it. */
struct cell *adopt(int name, void *object, enum style style, size_t cells);
void *allocate(enum style style, size_t cells);
struct cell *make(int name, enum style style, size_t cells);

/* From here on, the object is not expected to be there; to be reclaimed; or to live after all. */
void disown(int name);
void abandon(int name);
void revive(int name);

/* Whether the first `cells` of an object have the stamp of `name`. */
bool is_stamped(const struct cell *object, int name, size_t cells);

/* Where a token starts, and where it is moved to. */
struct cell *volatile *home_of(int token);
struct cell *volatile *slot_in(enum place place);

/* Stores with `=` unless the scene promises the barrier for fields; and unless it is strict. */
void store(struct cell *volatile *slot, struct cell *value);
void assign(struct cell *volatile *slot, struct cell *value);

/* For the director, while it builds a scene. */
void act_as_handler(void (*handler)(void));

/* Whether the victim keeps other heap threads from running. */
bool threads_are_held(void);

/* Another thread acts between these two. `thread` is the victim's, or NULL if it is idle. */
void step_aside(const struct lull_thread *thread, size_t trial);
void step_back(struct lull_thread *thread);
bool victim_runs_on(void); /* meanwhile, on a CPU of its own */

#endif
