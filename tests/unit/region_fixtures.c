#include "regions.h"

void *held[HELD_SLOTS];

static const struct lull_field mover_fields[] = {
    LULL_REF(struct node, next),
    LULL_REF(struct node, other),
};
const struct lull_type mover_type = {LULL_LAYOUT(struct node, mover_fields), LULL_MOVABLE};

void start_regions(size_t size, const struct lull_region_config *config)
{
    sim_start(size, NULL);
    memset(held, 0, sizeof held);
    CHECK_OK(lull_add_root_slots(held, HELD_SLOTS));
    CHECK_OK(lull_regions_start(config));
}

struct node *new_node(const struct lull_type *type, uintptr_t value)
{
    struct node *node = lull_new(type);
    CHECK(node);
    node->value = value;
    return node;
}

struct node *push_node(size_t slot, const struct lull_type *type, uintptr_t value)
{
    struct node *node = new_node(type, value);
    LULL_STORE(node->next, held[slot]);
    LULL_STORE(held[slot], node);
    return node;
}

void hold_list(size_t slot, const struct lull_type *type, size_t length)
{
    LULL_STORE(held[slot], NULL);
    while (length--)
        push_node(slot, type, length);
}

void churn(const struct lull_type *type, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += 2 * GRANULE_SIZE)
        new_node(type, 0);
}

void make_old(size_t slot)
{
    for (size_t tries = 0; region_of(held[slot]).role != LULL_ROLE_OLD; tries++) {
        CHECK_LE(tries, LULL_MAX_PROMOTION_AGE);
        CHECK_OK(lull_collect_young());
    }
}

struct lull_region region_of(const void *address)
{
    struct lull_region region;
    CHECK_OK(lull_get_region(address, &region));
    return region;
}

struct lull_region_stats region_stats(void)
{
    struct lull_region_stats stats;
    CHECK_OK(lull_get_region_stats(&stats));
    return stats;
}
