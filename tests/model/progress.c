/* Programs that the collector must keep up with. Each leaves half of its heap free, asks only for
 * what its holes can serve, and offers idle time between short bursts. So no request may be
 * refused, and strict mode may force no round. */
#include "model.h"
#include <lull/finalize.h>
#include <lull/reserve.h>
#include <lull/roots.h>
#include <stdio.h>

enum {
    LEAST_FREE = 24 << 10,
    LEAST_FREE_TO_FREEZE = 80 << 10, /* a seventh of it has to serve that garbage */
    MOST_FREE = 200 << 10,
    MOST_SLOTS = 8192,
    MOST_BURST = 8,
    HEAPFULS = 4
};

enum hardship {
    FRAGMENTED,
    FROZEN, /* the survivors stay where they are, and most garbage is too large for their holes */
    HANDLERS_ONLY,
    FINALIZERS,
    STRICT,
    HARDSHIPS
};

static size_t programs_with[HARDSHIPS];
static void *slots[MOST_SLOTS];

static struct {
    bool has[HARDSHIPS];
    struct shadow *table;
    size_t places; /* of it, in use */
    size_t unit;   /* what is kept has this size, or a little more */
    size_t reserve;
    size_t allocated;
} modest;

static struct shadow *insist_on(size_t size)
{
    struct order order = {choose(TYPED + 1), .size = size};
    if (order.form == TYPED) {
        static const struct shape references = {&lull_ref_type, .words = 1, .pointers = 1};
        order.shape = &references;
        order.size = (size + WORD - 1) / WORD * WORD;
    }
    struct shadow *object = allocate_as(&order);
    if (!object)
        FAIL("%zu bytes were refused to a %s", size, sim.in_handler ? "handler" : "thread");
    modest.allocated += lull_footprint(size);
    model.operations++;
    return object;
}

static void finalize_by_allocating(void *object)
{
    struct shadow *shadow = shadow_at(object);
    if (!shadow->lost)
        trace_shadows();
    CHECK(shadow->lost && shadow->finalizer);
    shadow->finalizer = false;
    if (!model.finishing)
        insist_on(modest.unit);
}

static void give_a_finalizer(struct shadow *object)
{
    hold(object);
    CHECK_OK(lull_set_finalizer(object->address, finalize_by_allocating));
    object->noted = object->finalizer = true;
    let_go();
}

static void allocate_modestly(void)
{
    const bool is_frozen = modest.has[FROZEN];
    const bool keeps = !is_frozen && one_in(2);
    const size_t size =
        keeps ? modest.unit + choose(GRANULE)
              : 1 + choose(is_frozen && !sim.in_handler ? 6 * modest.unit : modest.unit);
    struct shadow *object = insist_on(size);
    if (modest.has[FINALIZERS] && !sim.in_handler && one_in(2))
        give_a_finalizer(object);
    if (keeps)
        store((struct place){modest.table, choose(modest.places)}, object);
}

/* Fills six sevenths of the heap, and keeps every fourth object. */
static void fragment(void)
{
    const size_t rest = stats_now().free / 7;
    size_t count = 0;
    CHECK_OK(lull_inhibit_collection());
    while (stats_now().free > rest && count / 4 < MOST_SLOTS) {
        struct shadow *object = insist_on(modest.unit);
        if (count++ % 4 == 0)
            store((struct place){modest.table, count / 4}, object);
    }
    CHECK_OK(lull_allow_collection());
    modest.places = count / 4;
    collect_everything();
}

static void offer_idle_time(void)
{
    struct sim_thread *self = sim.running;
    sim_switch(one_in(2) ? NULL : self);
    for (size_t calls = 0; lull_idle(NULL, NULL); calls++)
        CHECK_LT(calls, 100);
    sim_switch(self);
}

/* Handlers use up to a half of their reserve, as its blocks cannot be cut to fit. */
static void run_burst(void)
{
    if (!modest.has[HANDLERS_ONLY]) {
        for (size_t count = 1 + choose(MOST_BURST); count; count--)
            allocate_modestly();
        lull_run_finalizers(NULL, SIZE_MAX);
    }
    if (modest.reserve) {
        const size_t most = modest.reserve / 2 / lull_footprint(modest.unit + GRANULE + WORD);
        for (size_t count = choose(most + 1); count; count--)
            AS_HANDLER(allocate_modestly());
    }
    offer_idle_time();
}

static void choose_hardships(size_t free)
{
    memset(&modest, 0, sizeof modest);
    modest.has[FROZEN] = free > LEAST_FREE_TO_FREEZE && !one_in(4);
    modest.has[FRAGMENTED] = modest.has[FROZEN] || one_in(2);
    modest.has[HANDLERS_ONLY] = one_in(3);
    modest.has[FINALIZERS] = !modest.has[HANDLERS_ONLY] && one_in(2);
    modest.has[STRICT] = model.config.strict;
    for (enum hardship each = 0; each < HARDSHIPS; each++)
        programs_with[each] += modest.has[each];

    modest.unit = 2 * GRANULE + choose(4 * GRANULE);
    modest.reserve = modest.has[HANDLERS_ONLY] || one_in(3) ? 1024 + choose(free / 16) : 0;
    /* What has a finalizer needs a record too. */
    modest.places = 1 + choose(free / (modest.has[FINALIZERS] ? 6 : 3) /
                               lull_footprint(modest.unit + GRANULE + WORD));
}

static void keep_up(size_t free)
{
    memset(slots, 0, sizeof slots);
    CHECK_OK(lull_add_root_slots(slots, MOST_SLOTS));
    modest.table = shadow_add(slots, sizeof slots, ROOT_SLOTS);
    if (modest.reserve)
        CHECK_OK(lull_reserve_for_handlers(modest.reserve));
    if (modest.has[FRAGMENTED])
        fragment();

    const struct lull_counters before = stats_now().counters;
    size_t cycles = before.cycles;
    for (modest.allocated = 0; modest.allocated < HEAPFULS * free;) {
        run_burst();
        const struct lull_counters now = stats_now().counters;
        CHECK_EQ(now.out_of_memory, before.out_of_memory);
        if (model.config.strict)
            CHECK_EQ(now.forced_rounds, before.forced_rounds);
        if (now.cycles > cycles + 4 || shadow_count > MOST_SHADOWS / 2) {
            cycles = now.cycles;
            audit();
        }
    }
    CHECK_OK(lull_remove_roots(slots));
    shadow_forget(modest.table);
}

void run_modest_program(uint64_t seed)
{
    start_program(seed);
    sim.interrupt = NULL; /* those handlers would do anything */
    sim.pending = NULL;
    model.barrier_everywhere = true;
    const size_t free = stats_now().free;
    if (free >= LEAST_FREE && free <= MOST_FREE) {
        choose_hardships(free);
        keep_up(free);
    }
    finish_program();
}

bool met_every_hardship(void)
{
    static const char *const names[HARDSHIPS] = {"fragmented", "frozen", "with handlers only",
                                                 "with finalizers that allocate", "strict"};
    bool ok = true;
    for (enum hardship each = 0; each < HARDSHIPS; each++) {
        printf("# %zu programs %s\n", programs_with[each], names[each]);
        ok &= programs_with[each] != 0;
    }
    return ok;
}
