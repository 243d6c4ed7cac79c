/* The operations that are interrupted, and the adversaries that interrupt them. */
#ifndef TESTS_PREEMPT_CAST_H
#define TESTS_PREEMPT_CAST_H

#include "scene.h"

/* Sets of starting points. */
#define IN(state) (1U << (state))
#define WHEN(mode, states) ((states) << (mode)*STATES)

struct operation {
    const char *name;
    void (*run)(void);
    unsigned states; /* that it starts in */

    bool from_idle; /* the victim is no heap thread */
    bool repeats;   /* it is long, and runs much the same code as another */
    bool needs_spare_ram;
    void (*furnish)(void);        /* or NULL */
    void (*check)(void);          /* or NULL; once all garbage has gone */
    void (*ready)(void);          /* or NULL; once the collector is in its state */
    const struct adversary *cast; /* NULL: the usual ones */
};

struct adversary {
    const char *name;
    void (*act)(void);
    bool is_handler; /* otherwise it is one or more threads, and waits while they are held */
};

/* Each list ends with an entry that has no name. Handlers come first, and the strongest last. */
extern const struct operation operations[];
extern const struct operation lifetime_operations[];
extern const struct operation block_operations[];
extern const struct operation encoded_operations[];
extern const struct adversary adversaries[];
extern const struct adversary unreported_handler[];
extern const struct adversary sealing_thread[];
extern const struct adversary thread_in_own_stack[];
extern const struct adversary thread_filling_page[];

/* The lists that are swept, up to a NULL. A program may define its own. */
extern const struct operation *const repertoire[];

/* Afterwards the caller's registers hold the only pointer to a white object. */
struct cell *take_gift(void);

/* Puts the subject in the gift's place, and the gift behind it, where no barrier has seen it. */
void hide_subject_with_gift(void);

void make_plain_subject(void);
struct cell *take_subject(void);

/* Makes a new object the result, and gives it the gift to hold if it can. */
void publish_result(void *object, enum style style, size_t cells);

/* A whole cycle; and only what handlers have left for idle time. */
void idle(void);
void do_chores(void);

/* These break Lull's rules. If the sweep sees no loss with them, it can see none at all. */
extern const struct operation store_without_barrier;
extern const struct operation idle_cycle;
extern const struct adversary silent_handler[];

#endif
