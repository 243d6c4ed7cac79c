#include "unit.h"

enum {
    MOST_STEPS = 10000000
};

static const struct lull_field node_fields[] = {
    LULL_REF(struct node, next),
    LULL_REF(struct node, other),
};
const struct lull_type node_type = {LULL_LAYOUT(struct node, node_fields)};

struct node *make_list(void **root, size_t length)
{
    LULL_STORE(*root, NULL);
    while (length--) {
        struct node *node = lull_new(&node_type);
        CHECK(node);
        node->value = length;
        LULL_STORE(node->next, *root);
        LULL_STORE(*root, node);
    }
    return *root;
}

void check_list(const struct node *list, size_t length)
{
    for (size_t i = 0; i < length; i++, list = list->next) {
        CHECK(is_alive(list));
        CHECK_EQ(list->value, i);
    }
    CHECK(!list);
}

/* From the top, which leaves the low slots to tests that name one. */
void *keep(void *object)
{
    CHECK(object);
    for (size_t i = SIM_STACK_WORDS; i--;) {
        if (!sim.running->stack[i])
            return sim.running->stack[i] = object;
    }
    FAIL("the simulated stack is full");
}

void drop(const void *object)
{
    for (size_t i = 0; i < SIM_STACK_WORDS; i++) {
        if (sim.running->stack[i] == object)
            sim.running->stack[i] = NULL;
    }
}

bool is_alive(const void *object)
{
    return object && lull_base(object) == object;
}

bool is_filled(const void *start, size_t size, unsigned char byte)
{
    const unsigned char *bytes = start;
    return !size || (bytes[0] == byte && !memcmp(bytes, bytes + 1, size - 1));
}

struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    CHECK_OK(lull_get_stats(&stats));
    return stats;
}

void step_until(enum lull_phase phase)
{
    for (size_t steps = 0; stats_now().phase != phase; steps++) {
        CHECK_LT(steps, MOST_STEPS);
        if (stats_now().phase == LULL_RESTING)
            lull_request_cycle();
        lull_step();
    }
}
