/* A fault at every instruction: each operation, in each of its states, is stopped after 1
 * instruction, then 2, and so on, and each adversary that could come in there does. */
#include "cast.h"
#include "machine.h"
#include "peek.h"

#include "console.h"
#include "text.h"

enum {
    REPEATS_STRIDE = 13,
    SAMPLE_STRIDE = 7
};

struct manner {
    size_t stride;
    size_t unpromised_stride; /* each state of plain C is tried with no promises too, unless this is
                                 0 */
    bool lean;
    bool expects_losses;
};

struct tally {
    size_t points;
    size_t trials;
    size_t failures;
    size_t handler_allocations;
};

/* On the director's stack: the host puts all static data back for each trial. */
struct sweep {
    struct manner manner;
    const struct operation *operation;
    const struct adversary *cast;
    enum mode mode;
    enum state state;
    size_t count;
    const struct adversary *adversary;
    struct tally tally;
};

static struct sweep *under_way;

__attribute__((weak)) const struct operation *const repertoire[] = {
    operations, lifetime_operations, block_operations, encoded_operations, NULL};

void sweep_describe_trial(void)
{
    const struct sweep *sweep = under_way;
    print("# %s, %s, %s: after %zu instructions, %s\n", sweep->operation->name,
          mode_names[sweep->mode], state_names[sweep->state], sweep->count,
          sweep->adversary ? sweep->adversary->name : "nothing happens");
}

static struct lull_thread *victim_thread(void)
{
    return under_way->operation->from_idle ? NULL : &scene.victim;
}

static void prepare(void)
{
    scene_build(under_way->mode, under_way->state, under_way->operation->furnish, under_way);
    if (under_way->operation->ready)
        under_way->operation->ready();
    pose_as_rival(false);
    if (victim_thread())
        expect(lull_thread_attach(&scene.victim) == LULL_OK, "the victim was not attached");
    lull_thread_switch(victim_thread());
}

/* So that the rival's frames inherit no pointer from the building of the scene. */
__attribute__((noinline)) static void wipe_dead_stack(void)
{
    volatile uintptr_t words[160];
    for (size_t i = 0; i < LULL_COUNT(words); i++)
        words[i] = 0;
}

static void try_adversary(struct sweep *sweep)
{
    const struct adversary *adversary = sweep->adversary;
    if (!adversary->is_handler) {
        step_aside(victim_thread(), sweep->tally.trials);
        wipe_dead_stack();
        adversary->act();
        step_back(victim_thread());
    }
    machine_resume(adversary->is_handler ? adversary->act : NULL);
    expect(!victim.stack[0] && !victim.stack[1], "the victim's stack overflowed");
    victim.sp = victim.stack + VICTIM_STACK_WORDS;
    lull_thread_switch(NULL);
    scene_check();
    if (sweep->operation->check && !scene.failure)
        sweep->operation->check();

    sweep->tally.trials++;
    sweep->tally.handler_allocations += scene.handler_allocated;
    if (scene.failure && !sweep->tally.failures++ && !sweep->manner.expects_losses) {
        sweep_describe_trial();
        print("# %s (object %d)\n", scene.failure, scene.culprit);
    }
}

/* While interrupts are masked, many counts lead to one point, and so to the same context. */
static uintptr_t hash_of_context(void)
{
    uintptr_t hash = 0;
    for (const uintptr_t *at = victim.sp; at != victim.stack + VICTIM_STACK_WORDS; at++)
        hash = hash * 1000003 + *at;
    return hash;
}

static void try_point(struct sweep *sweep, const struct play *play)
{
    const bool held = threads_are_held();
    size_t allowed = 0;
    while (sweep->cast[allowed].name && (!held || sweep->cast[allowed].is_handler))
        allowed++;
    sweep->tally.points += allowed != 0;

    bool untouched = true;
    for (size_t i = 0; i < allowed; i++) {
        if (sweep->manner.lean && i != sweep->tally.points % allowed && sweep->cast[i + 1].name)
            continue;
        sweep->adversary = &sweep->cast[i];
        if (!untouched && !machine_stop_after(play, sweep->count, false))
            expect(false, "the operation did not repeat itself");
        untouched = false;
        try_adversary(sweep);
    }
    sweep->adversary = NULL;
}

/* A sample starts at a different instruction in each state. */
static void sweep_state(struct sweep *sweep)
{
    const struct play play = {prepare, sweep->operation->run};
    const size_t stride =
        sweep->mode == NO_PROMISES ? sweep->manner.unpromised_stride : sweep->manner.stride;
    const size_t first = 1 + sweep->state * stride / STATES % 16;
    uintptr_t last = 0;

    for (sweep->count = first; machine_stop_after(&play, sweep->count, sweep->count == first);
         sweep->count += stride) {
        const uintptr_t context = hash_of_context();
        if (context != last)
            try_point(sweep, &play);
        last = context;
        if (sweep->tally.failures)
            return;
    }
}

static struct tally sweep_operation(const struct operation *operation, const struct adversary *cast,
                                    struct manner manner)
{
    struct sweep sweep = {manner, operation, .cast = cast};
    under_way = &sweep;
    for (unsigned bit = 0; bit < MODES * STATES && !sweep.tally.failures; bit++) {
        sweep.mode = bit / STATES;
        sweep.state = bit % STATES;
        if (sweep.mode == NO_PROMISES
                ? manner.unpromised_stride && operation->states & IN(sweep.state)
                : operation->states & IN(bit))
            sweep_state(&sweep);
    }
    under_way = NULL;
    return sweep.tally;
}

static volatile uint8_t ladder[32];

static void clear_ladder(void)
{
    for (size_t i = 0; i < sizeof ladder; i++)
        ladder[i] = 0;
}

#define RUNGS_4(at) ladder[at] = 1, ladder[(at) + 1] = 1, ladder[(at) + 2] = 1, ladder[(at) + 3] = 1
#define RUNGS_16(at) RUNGS_4(at), RUNGS_4((at) + 4), RUNGS_4((at) + 8), RUNGS_4((at) + 12)

static void climb_ladder(void)
{
    RUNGS_16(0);
    RUNGS_16(16);
}

/* Each store is one instruction, so a machine that skips one skips a rung. */
static bool stops_between_any_two_stores(void)
{
    static const struct play play = {clear_ladder, climb_ladder};
    size_t reached = 0;
    for (size_t count = 1; machine_stop_after(&play, count, count == 1); count++) {
        size_t height = 0;
        for (size_t i = 0; i < sizeof ladder; i++)
            height += ladder[i];
        if (height != reached && height != reached + 1)
            return false;
        reached = height;
    }
    return reached == sizeof ladder;
}

struct results {
    struct tally total;
    unsigned count;
    bool all_passed;
};

static void begin_result(struct results *results, bool passed)
{
    results->all_passed &= passed;
    print("%s %u ", passed ? "ok" : "not ok", ++results->count);
}

static void run_controls(struct results *results)
{
    const struct manner closely = {.stride = 1, .expects_losses = true};
    const struct manner roughly = {.stride = 97, .expects_losses = true};

    begin_result(results, stops_between_any_two_stores());
    print("the machine stops between any two instructions\n");
    begin_result(results, sweep_operation(&store_without_barrier, adversaries, closely).failures);
    print("a store that breaks the promise of fields is seen to lose an object\n");
    begin_result(results, sweep_operation(&idle_cycle, silent_handler, roughly).failures);
    print("a handler that breaks its promise is seen to lose an object\n");
}

static void run_operations(struct results *results, const struct operation *operation,
                           struct manner usual, struct text only)
{
    struct tally *total = &results->total;
    for (; operation->name; operation++) {
        if (only.length && !text_equals(only, operation->name))
            continue;
        if (operation->needs_spare_ram && !HAS_SPARE_RAM) {
            begin_result(results, true);
            print("%s # SKIP the board has too little RAM\n", operation->name);
            continue;
        }
        struct manner manner = usual;
        if (manner.lean && operation->repeats && manner.stride < REPEATS_STRIDE)
            manner.stride = manner.unpromised_stride = REPEATS_STRIDE;
        const struct tally tally =
            sweep_operation(operation, operation->cast ? operation->cast : adversaries, manner);
        begin_result(results, tally.trials && !tally.failures);
        print("%s: %zu points, %zu trials\n", operation->name, tally.points, tally.trials);
        total->points += tally.points;
        total->trials += tally.trials;
        total->handler_allocations += tally.handler_allocations;
    }
}

/* One operation alone need not meet a handler that allocates. */
static void report_total(struct results *results, bool is_whole)
{
    const struct tally *total = &results->total;
    begin_result(results, is_whole ? total->handler_allocations : total->trials);
    print("in all: %zu points, %zu trials, %zu with objects from a handler\n", total->points,
          total->trials, total->handler_allocations);
}

bool sweep_all(const char *arguments)
{
    struct text line = text_of(arguments);
    struct manner manner = {.stride = 1, .lean = text_take_prefix(&line, "lean ")};
    const bool chosen = text_take_prefix(&line, "every=");
    if (chosen && !(text_to_size(text_take(&line, ' '), &manner.stride) && manner.stride)) {
        print("Bail out! every= takes a number from 1 up\n");
        return false;
    }
    manner.unpromised_stride = chosen ? manner.stride : SAMPLE_STRIDE;

    struct results results = {.all_passed = true};
    const struct text only = text_take(&line, ' ');
    run_controls(&results);
    for (const struct operation *const *list = repertoire; *list; list++)
        run_operations(&results, *list, manner, only);
    report_total(&results, !only.length);
    print("1..%u\n", results.count);
    return results.all_passed;
}
