#define _GNU_SOURCE
#include "unit.h"
#include <signal.h>
#include <sys/mman.h>

enum {
    MOST_STEPS = 10000000,
    MOST_ROOTS = 4096,
    HOST_PAGE = 4096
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

void **make_roots(size_t count)
{
    static void *roots[MOST_ROOTS];
    CHECK_LE(count, MOST_ROOTS);
    memset(roots, 0, count * sizeof *roots);
    CHECK_OK(lull_add_root_range(roots, count * sizeof *roots));
    return roots;
}

void promise(unsigned promises)
{
    struct lull_config config;
    CHECK_OK(lull_get_config(&config));
    config.promises = sim_promises = promises;
    CHECK_OK(lull_set_config(&config));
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

bool is_within(const void *address, const void *start, size_t size)
{
    return (uintptr_t)address - (uintptr_t)start < size;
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

static bool count_down(void *left)
{
    return !(*(size_t *)left)--;
}

bool idle_for(size_t slices)
{
    struct sim_thread *caller = sim.running;
    sim_switch(NULL);
    bool more = lull_idle(count_down, &slices);
    sim_switch(caller);
    return more;
}

void finish_cycle(void)
{
    struct sim_thread *caller = sim.running;
    sim_switch(NULL);
    step_until(LULL_RESTING);
    sim_switch(caller);
}

bool run_into_cycle(size_t slices)
{
    finish_cycle();
    lull_request_cycle();
    idle_for(1 + slices);
    return lull_current_phase() != LULL_RESTING;
}

size_t work_done(void)
{
    struct lull_counters counters = stats_now().counters;
    return (size_t)(counters.mark_work + counters.sweep_work);
}

size_t fill_heap(void **root, size_t size)
{
    size_t count = 0;
    for (void **link; (link = lull_alloc(size)); count++) {
        LULL_STORE(*link, *root);
        LULL_STORE(*root, link);
    }
    return count;
}

static struct {
    char *start;
    size_t size;
    volatile size_t touched;
} watch;

static void count_page(int signal_number, siginfo_t *fault, void *context)
{
    (void)signal_number;
    (void)context;
    size_t offset = (size_t)((char *)fault->si_addr - watch.start);
    CHECK_LT(offset, watch.size);
    mprotect(watch.start + offset - offset % HOST_PAGE, HOST_PAGE, PROT_READ | PROT_WRITE);
    watch.touched++;
}

void watch_pages(void *start, size_t size)
{
    watch.start = start;
    watch.size = size;
    watch.touched = 0;
    struct sigaction action = {.sa_sigaction = count_page, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
    CHECK(mprotect(start, size, PROT_NONE) == 0);
}

size_t pages_touched(void)
{
    CHECK(mprotect(watch.start, watch.size, PROT_READ | PROT_WRITE) == 0);
    return watch.touched;
}
