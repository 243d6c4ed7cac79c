/* Each feature keeps nodes alive in its own way, and so meets whatever the others do to them. */
#ifndef TESTS_COMBINATIONS_FEATURES_H
#define TESTS_COMBINATIONS_FEATURES_H

#include "../support/check.h"

enum {
    SLOTS = 32
};

struct node {
    struct node *child;
    size_t value;
    char filling[80];
};

/* All but the name are optional. */
struct feature {
    const char *name;
    void (*start)(void);
    void (*hold)(size_t slot, size_t value); /* a new node, in place of the last */
    const struct node *(*held)(size_t slot);
    void (*was_used)(void); /* fails unless the feature did its work */
    bool lacks_barrier;
};

/* The first is always on, and the second is strict mode. */
enum {
    FEATURES = 8
};
extern const struct feature features[FEATURES];

lull_status set_strict(void);

#endif
