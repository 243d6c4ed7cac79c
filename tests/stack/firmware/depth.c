/* The deepest stack that each of the main calls uses, found by painting the stack before each one.
 * This is firmware with the default port and no interrupts, so nothing else writes there. */
#include "paint.h"
#include <lull/stats.h>
#include <stdio.h>

enum {
    SLOTS = 64,
    STEPS = 1500,
    REFUSALS = 16,
    MOST_SIZE_ORDER = 11
};

enum call {
    ALLOCATE,
    FREE,
    BARRIER,
    IDLE,
    COLLECT,
    CALLS
};

struct node {
    struct node *next;
    void *payload;
};

static const struct lull_field node_fields[] = {LULL_REF(struct node, next),
                                                LULL_REF(struct node, payload)};
static const struct lull_type node_type = {LULL_LAYOUT(struct node, node_fields)};

static const char *const names[CALLS] = {"allocate", "free", "barrier", "idle", "collect"};
static size_t deepest[CALLS];
static unsigned phases_seen[CALLS];

static uintptr_t pool[(96 << 10) / sizeof(uintptr_t)];
static struct node *lists[SLOTS];

static void *measure(enum call call, void (*function)(void), uintptr_t a, uintptr_t b)
{
    phases_seen[call] |= 1U << lull_current_phase();
    size_t depth;
    void *result = call_on_paint(function, a, b, &depth);
    if (depth > deepest[call])
        deepest[call] = depth;
    return result;
}

/* The procedure call standard passes each of these functions its arguments in the same registers,
 * so no wrapper's frame is counted. */
#define MEASURE(call, function, a, b) \
    measure(call, (void (*)(void))(function), (uintptr_t)(a), (uintptr_t)(b))

static uint32_t random_below(size_t bound)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (uint32_t)((uint64_t)state * bound >> 32);
}

static void *any_object(void)
{
    const size_t size = random_below((size_t)2 << random_below(MOST_SIZE_ORDER));
    switch (random_below(4)) {
    case 0:
        return MEASURE(ALLOCATE, lull_alloc, size, 0);
    case 1:
        return MEASURE(ALLOCATE, lull_alloc_data, size, 0);
    case 2:
        return MEASURE(ALLOCATE, lull_new_array, &lull_ref_type, size / sizeof(void *) + 1);
    default:
        return MEASURE(ALLOCATE, lull_new_array, &node_type, size / sizeof(struct node) + 1);
    }
}

static void store(struct node **slot, struct node *value)
{
    LULL_STORE(*slot, value);
}

/* Plain and typed nodes alike. Returns false when memory has run out. */
static bool push(struct node **list)
{
    struct node *node = random_below(2) ? MEASURE(ALLOCATE, lull_new, &node_type, 0)
                                        : MEASURE(ALLOCATE, lull_alloc, sizeof(*node), 0);
    void *payload = node ? any_object() : NULL;
    if (!payload)
        return false;
    LULL_STORE(node->payload, payload);
    MEASURE(BARRIER, store, &node->next, *list);
    MEASURE(BARRIER, store, list, node);
    return true;
}

static void pop(struct node **list)
{
    struct node *node = *list;
    if (!node)
        return;
    void *payload = node->payload;
    LULL_STORE(node->payload, NULL);
    MEASURE(BARRIER, store, list, node->next);
    MEASURE(FREE, lull_free, payload, 0);
}

static bool after_one_slice(void *asked)
{
    return (*(unsigned *)asked)++;
}

static bool until_the_sweep(void *unused)
{
    (void)unused;
    return lull_current_phase() == LULL_SWEEPING;
}

/* Every call in every phase, in a heap that never fills. */
static bool churn(void)
{
    bool ok = true;
    for (unsigned step = 1; step <= STEPS; step++) {
        unsigned asked = 0;
        struct node **list = &lists[random_below(SLOTS)];
        pop(list);
        ok &= push(list);
        if (step % 4 == 0)
            MEASURE(IDLE, lull_idle, step % 128 ? after_one_slice : NULL, &asked);
        if (step % 100 == 0)
            lull_request_cycle();
        if (step % 400 == 0)
            MEASURE(IDLE, lull_idle, until_the_sweep, NULL);
        if (step % 333 == 0)
            MEASURE(COLLECT, lull_collect, 0, 0);
    }
    return ok;
}

/* Where no round fits in one, allocation has to take the cycle over. */
static void idle_in_short_gaps(void)
{
    lull_request_cycle();
    for (bool more = true; more;) {
        unsigned asked = 0;
        more = lull_idle(after_one_slice, &asked);
    }
}

/* With no idle time, allocation takes each step up to a full collection and a refusal. */
static bool exhaust(void)
{
    for (size_t i = 0; i < REFUSALS; i++) {
        LULL_STORE(lists[i], NULL);
        if (!i)
            idle_in_short_gaps();
        while (push(&lists[random_below(SLOTS)]))
            any_object();
        /* A cycle that is under way may keep garbage, so a second must follow it. */
        lull_request_cycle();
        lull_step();
        if (MEASURE(ALLOCATE, lull_alloc, sizeof(pool) / 2, 0))
            return false;
    }
    MEASURE(COLLECT, lull_collect, 0, 0);

    struct lull_stats stats;
    lull_take_error();
    return lull_get_stats(&stats) == LULL_OK && stats.counters.paid_slices &&
           stats.counters.forced_rounds && stats.counters.full_collections &&
           stats.counters.failures;
}

static int failures;

static void check(bool ok, const char *mode, const char *name)
{
    static int number;
    printf("%s %d %s: %s\n", ok ? "ok" : "not ok", ++number, mode, name);
    failures += !ok;
}

static void run(const char *mode, const struct lull_config *config)
{
    for (size_t i = 0; i < SLOTS; i++)
        lists[i] = NULL;
    check(lull_init(pool, sizeof(pool), config) == LULL_OK && churn(), mode, "the churn fits");
    check(exhaust(), mode, "allocation takes every step up to a refusal");
    check(lull_verify(NULL) == LULL_OK, mode, "the heap is sound");
    lull_shutdown();
}

static bool every_call_met_every_phase(void)
{
    const unsigned all = 1U << LULL_RESTING | 1U << LULL_MARKING | 1U << LULL_SWEEPING;
    for (unsigned call = ALLOCATE; call < COLLECT; call++)
        if (all & ~phases_seen[call])
            return false;
    return true;
}

int main(void)
{
    static const struct lull_config strict = {.strict = true},
                                    short_slices = {.slice_work = 32,
                                                    .promises = LULL_HANDLERS_HIDE_NO_POINTERS |
                                                                LULL_FIELDS_USE_THE_BARRIER};
    puts("1..10");
    run("the default mode", NULL);
    run("strict mode", &strict);
    run("short slices", &short_slices); /* so that each phase outlasts many calls */
    check(every_call_met_every_phase(), "in all", "the calls came in every phase");
    for (unsigned call = ALLOCATE; call < CALLS; call++)
        printf("# figure %s %zu\n", names[call], deepest[call]);
    return failures;
}
