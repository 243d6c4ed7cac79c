/* What the self-test's checks share. */
#ifndef LULL_SELFTEST_CHECK_H
#define LULL_SELFTEST_CHECK_H

#include "../base/word.h"

struct trial {
    const volatile uint32_t *ticks;
    bool (*spawn)(void (*body)(void *arg), void *arg);
    bool (*spawn_highest)(void (*body)(void *arg), void *arg);
    void (*sleep)(void);
    const void *frame; /* lull_selftest's own, the highest that it knows of */
    bool own_heap;     /* on lent RAM, which a check may exhaust */

    const char *skipped; /* a check sets this to why it did not run */
    const char *culprit; /* or this to the register or section that its advice is about */
};

/* `run` returns NULL, or what is wrong and how to mend it. A table ends with a NULL name. */
struct check {
    const char *name;
    const char *(*run)(struct trial *trial);
};

extern const struct check lull_port_checks[];
extern const struct check lull_thread_checks[];
extern const struct check lull_collector_checks[];
extern const struct check lull_plan_checks[]; /* of the plan that is linked: see its folder here */

static inline const char *skip(struct trial *trial, const char *why)
{
    trial->skipped = why;
    return NULL;
}

extern const char lull_advice_on_hold[];

/* Checks name objects by the complement of their address, which keeps nothing alive. */
bool lull_hidden_is_alive(word hidden);

/* Overwrites what the last calls left below the stack pointer. */
void lull_scrub_stack(void);

#endif
