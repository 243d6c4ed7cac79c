#include "scene.h"

#include "timer.h"

#include <hal/cpu.h>
#include <lull/roots.h>
#include <lull/stats.h>

#define LINKS 3000
#define PRIZE_STAMP 0x600dcafeU
#define MOST_TICKS_FOR_A_CYCLE (20 * TICKS_PER_SECOND)

struct link {
    struct link *next;
    uint32_t *prize;
};

static const struct lull_field link_fields[] = {LULL_REF(struct link, next),
                                                LULL_REF(struct link, prize)};
static const struct lull_type link_type = {LULL_LAYOUT(struct link, link_fields)};

static struct link *list; /* a root slot during a test */
static uintptr_t last_link, prize;

static struct thread *squatters[MAX_CPUS];
static volatile bool squatting;
static volatile uint32_t squatters_in;

static void (*playing)(unsigned arg);

bool is_strict(void)
{
    struct lull_config config;
    must_succeed(lull_get_config(&config), "reading the settings");
    return config.strict;
}

static void set_strict(bool strict)
{
    struct lull_config config;
    must_succeed(lull_get_config(&config), "reading the settings");
    config.strict = strict;
    must_succeed(lull_set_config(&config), "changing the mode");
    lull_collect();
}

void in_each_mode(void (*test)(void))
{
    if (cpus_count() < 3) {
        skip("it needs three CPUs");
        return;
    }
    const unsigned before = cpu_bind(0);
    must_succeed(lull_add_root_slots(&list, 1), "adding a root");
    for (unsigned strict = 0; strict < 2; strict++) {
        const unsigned failures = failure_count();
        set_strict(strict);
        test();
        if (failure_count() != failures)
            fail("that was in %s mode", strict ? "strict" : "the default");
    }
    set_strict(false);
    LULL_STORE(list, NULL);
    must_succeed(lull_remove_roots(&list), "removing a root");
    cpu_bind(before);
}

struct errand {
    void (*body)(void *arg);
    void *arg;
    unsigned cpu;
};

static void run_errand(void *arg)
{
    const struct errand *errand = arg;
    cpu_bind(errand->cpu);
    errand->body(errand->arg);
}

struct thread *start_on(unsigned cpu, void (*body)(void *arg), void *arg)
{
    struct errand *errand = must_exist(lull_alloc(sizeof(*errand)), "an errand");
    errand->body = body;
    errand->cpu = cpu;
    LULL_STORE(errand->arg, arg);
    return start(PRIORITY_NORMAL, run_errand, errand);
}

struct lull_cpu_stats stats_of(unsigned cpu)
{
    struct lull_cpu_stats stats;
    must_succeed(lull_get_cpu_stats(cpu, &stats), "reading a CPU's statistics");
    return stats;
}

void await(const volatile uint32_t *count, uint32_t least)
{
    for (unsigned turns = 0; __atomic_load_n(count, __ATOMIC_ACQUIRE) < least; turns++)
        lull_port_relax(turns);
}

void raise_to(volatile uint32_t *count, uint32_t value)
{
    __atomic_store_n(count, value, __ATOMIC_RELEASE);
}

static void squat(void *cpu)
{
    cpu_bind((unsigned)(uintptr_t)cpu);
    __atomic_fetch_add(&squatters_in, 1, __ATOMIC_RELAXED);
    while (squatting) {
        const uintptr_t saved = lull_port_mask();
        cpu_halt();
        lull_port_unmask(saved);
    }
}

void keep_idle_out(void)
{
    uint32_t count = 0;
    squatting = true;
    squatters_in = 0;
    for (uintptr_t cpu = 0; cpu < cpus_count(); cpu++) {
        if (cpu_is_running((unsigned)cpu)) {
            struct thread *thread =
                thread_create_outside_heap("squatter", PRIORITY_LOW, squat, (void *)cpu);
            LULL_STORE(squatters[cpu], must_exist(thread, "a squatter"));
            for (count++; squatters_in < count;)
                thread_sleep(1);
        }
    }
}

void let_idle_in(void)
{
    squatting = false;
    for (unsigned cpu = 0; cpu < cpus_count(); cpu++) {
        if (squatters[cpu])
            thread_join(squatters[cpu]);
        LULL_STORE(squatters[cpu], NULL);
    }
}

void step_into(enum lull_phase phase)
{
    lull_collect();
    lull_request_cycle();
    while (lull_current_phase() != phase)
        lull_step();
    lull_step();
    CHECK(lull_current_phase() == phase);
}

void step_to_rest(void)
{
    while (lull_current_phase() != LULL_RESTING)
        lull_step();
}

static size_t cycles(void)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    return stats.counters.cycles;
}

/* The first to end may have begun earlier. */
void run_cycle(void)
{
    if (!is_strict()) {
        lull_collect();
        return;
    }
    const size_t goal = cycles() + 2;
    for (uint32_t ticks = 0; cycles() < goal && CHECK(ticks < MOST_TICKS_FOR_A_CYCLE); ticks++) {
        if (lull_current_phase() == LULL_RESTING)
            lull_request_cycle();
        thread_sleep(1);
    }
}

static void *new_list(void)
{
    struct link *last = must_exist(lull_new(&link_type), "a link");
    LULL_STORE(list, last);
    for (unsigned i = 1; i < LINKS; i++) {
        struct link *link = must_exist(lull_new(&link_type), "a link");
        LULL_STORE(link->next, list);
        LULL_STORE(list, link);
    }
    return last;
}

static void *new_prize(void)
{
    uint32_t *object = must_exist(lull_alloc_data(sizeof(*object)), "the prize");
    *object = PRIZE_STAMP;
    put_prize_back(object);
    return object;
}

/* In a thread of its own, whose stack is then gone. */
static void bury(void *arg)
{
    (void)arg;
    if (!list)
        last_link = hide(new_list());
    prize = hide(new_prize());
}

void bury_prize(void)
{
    thread_join(start(PRIORITY_NORMAL, bury, NULL));
}

void *take_prize(void)
{
    void *taken = ((struct link *)~last_link)->prize;
    drop_prize();
    return taken;
}

void put_prize_back(void *object)
{
    LULL_STORE(((struct link *)~last_link)->prize, object);
}

void drop_prize(void)
{
    put_prize_back(NULL);
}

uintptr_t hidden_prize(void)
{
    return prize;
}

__attribute__((noinline)) static bool has_its_stamp(void)
{
    return *(const uint32_t *)~prize == PRIZE_STAMP;
}

bool prize_is_intact(void)
{
    const bool intact = is_allocated(prize) && has_its_stamp();
    wipe_dead_stack();
    return intact;
}

static bool play_once(unsigned arg)
{
    bury_prize();
    playing(arg);
    drop_prize();
    lull_collect();
    return !is_allocated(prize);
}

void play(void (*scene)(unsigned arg), unsigned arg)
{
    playing = scene;
    CHECK(holds_at_some_address(play_once, arg));
}
