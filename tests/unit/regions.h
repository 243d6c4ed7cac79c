/* What the tests of regions share. A movable object is reached through `held`, whose slots follow a
 * move; a C variable that points to one is stale after any allocation. */
#ifndef TESTS_UNIT_REGIONS_H
#define TESTS_UNIT_REGIONS_H

#include "unit.h"
#include <lull/regions.h>

enum {
    HELD_SLOTS = 32
};

extern void *held[HELD_SLOTS];

/* A struct node that may move. */
extern const struct lull_type mover_type;

/* Starts Lull and regions on new RAM, with `held` as root slots. */
void start_regions(size_t size, const struct lull_region_config *config);

struct node *new_node(const struct lull_type *type, uintptr_t value);

/* Puts a new node in front of the list in that slot of `held`. */
struct node *push_node(size_t slot, const struct lull_type *type, uintptr_t value);

/* A list that check_list accepts. */
void hold_list(size_t slot, const struct lull_type *type, size_t length);

/* Allocates that many bytes of garbage. */
void churn(const struct lull_type *type, size_t bytes);

/* Collects until the object in that slot is in an old region. */
void make_old(size_t slot);

struct lull_region region_of(const void *address);
struct lull_region_stats region_stats(void);

#endif
