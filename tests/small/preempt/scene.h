/* The small plan with a fault at every instruction, on the machines of tests/preempt/.
 *
 * The *token* has one reference, which starts in the last object that marking scans. Adversaries
 * move it to a root, which is scanned first. The director's stack is no root, and the victim's is
 * dropped at its end, so the check knows exactly which objects there must be. */
#ifndef TESTS_SMALL_PREEMPT_SCENE_H
#define TESTS_SMALL_PREEMPT_SCENE_H

#include <stdbool.h>

/* Each table ends with a NULL name. */
struct operation {
    const char *name;
    void (*run)(void);
    bool on_full_heap; /* garbage takes up all that is free */
    bool collects;
};

enum party {
    THREAD,
    HANDLER,
    SILENT_HANDLER /* it breaks the promise */
};

struct adversary {
    const char *name;
    void (*act)(void);
    enum party party;
};

extern const struct operation operations[];
extern const struct adversary adversaries[];

/* Leaves the victim as the current thread. */
void scene_build(const struct operation *operation, bool promised, const void *director_stack_top);

void act_as_thread(void (*act)(void));
bool threads_are_held(void);

/* After the victim has finished: NULL, or the first thing that went wrong. */
const char *scene_check(void);

#endif
