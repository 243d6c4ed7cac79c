/* Where a CPU stops inside a call to Lull, a scene makes that call's stores so far by hand. */
#include "../../gc/plan/incremental/pacer.h"
#include "../../gc/plan/incremental/parallel.h"
#include "../support/runner.h"
#include "machine.h"
#include <lull/control.h>
#include <lull/heap.h>
#include <lull/roots.h>
#include <lull/type.h>
#include <lull/weak.h>
#include <stdlib.h>

static struct task task;
static void *root;

static void begin_cycle(void)
{
    lull_request_cycle();
    lull_step();
    CHECK(lull_current_phase() == LULL_MARKING);
}

/* False if the cycle ended first. */
static bool take_steps(unsigned steps, void (*second_cpu)(void))
{
    for (; steps && lull_current_phase() != LULL_RESTING; steps--) {
        second_cpu();
        lull_step();
    }
    return lull_current_phase() != LULL_RESTING;
}

static void finish_cycle(void (*second_cpu)(void))
{
    CHECK(!take_steps(MOST_STEPS, second_cpu));
}

TEST(a_thread_that_never_stops_running_keeps_its_stack)
{
    machine_start(true);
    machine_run(&task);
    void *object = task.stack[STACK_WORDS / 2] = lull_alloc(8);
    void *garbage = lull_alloc(8);
    begin_cycle();
    finish_cycle(machine_answer);
    CHECK(lull_base(object) == object && !lull_base(garbage));
}

TEST(a_thread_that_is_leaving_the_collector_keeps_its_stack)
{
    bool more = true;
    for (unsigned gap = 0; more; gap++) {
        machine_start(true);
        machine_run(&task);
        void *object = task.stack[STACK_WORDS / 2] = lull_alloc(8);
        park_mutator(&task.lull, task.stack);
        begin_cycle();
        more = take_steps(gap, machine_answer);
        task.lull.lull_private.collecting = false; /* note_mutator_resumes begins */
        finish_cycle(machine_answer);
        CHECK(lull_base(object) == object);
    }
}

TEST(the_only_uncollectable_object_lives_if_it_is_made_before_the_first_handshake_is_over)
{
    machine_start(true);
    lull_free(lull_alloc_uncollectable(8));
    begin_cycle();
    void *object = lull_alloc_uncollectable(8);
    finish_cycle(machine_answer);
    CHECK(object && lull_base(object) == object);
}

/* The late CPU may be running a thread that waits for this one, so the wait has to end. */
TEST(allocation_waits_for_a_late_cpu_only_when_marking_is_overdue_and_not_for_ever)
{
    machine_start(true);
    begin_cycle();
    while (!marking_is_overdue()) {
        CHECK(!machine.waits);
        CHECK(lull_alloc_data(256));
    }
    for (int i = 0; i < 32; i++)
        CHECK(lull_alloc_data(256));
    CHECK(machine.waits && lull_current_phase() == LULL_MARKING);
}

static void answer_while_stackless(void)
{
    ON_SECOND_CPU(CHECK(lull_stackless_begin() == LULL_OK));
    machine_answer();
    ON_SECOND_CPU(CHECK(lull_stackless_end() == LULL_OK));
}

TEST(a_thread_that_answers_while_stackless_keeps_its_task_block)
{
    machine_start(true);
    struct task *in_heap = lull_alloc_data(sizeof *in_heap);
    machine_run(in_heap);
    begin_cycle();
    finish_cycle(answer_while_stackless);
    CHECK(lull_base(in_heap) == in_heap);
}

/* As when the thread that was to answer is preempted, and resumes on another CPU. */
static void lose_every_other_interrupt(void)
{
    static unsigned count;
    if (machine.interrupted && count++ % 2 == 0)
        machine.interrupted = false;
    machine_answer();
}

TEST(a_cpu_whose_answer_went_astray_is_asked_again)
{
    machine_start(false);
    lull_thread_switch(NULL);
    begin_cycle();
    finish_cycle(lose_every_other_interrupt);
}

static void answer_and_reallocate(void)
{
    machine_answer();
    ON_SECOND_CPU(task.stack[0] = lull_realloc(task.stack[0], 64));
    ON_SECOND_CPU(task.stack[0] = lull_realloc(task.stack[0], 8));
}

TEST(marking_ends_beside_a_thread_that_keeps_reallocating)
{
    machine_start(true);
    machine_run(&task);
    begin_cycle();
    finish_cycle(answer_and_reallocate);
    CHECK(lull_size(task.stack[0]) >= 8);
}

static bool after_some_pauses(void *left)
{
    machine_answer();
    return !(*(unsigned *)left)--;
}

TEST(marking_takes_up_what_an_idle_cpu_left_half_done)
{
    bool more = true;
    for (unsigned pauses = 0; more; pauses++) {
        machine_start(true);
        void *last = root = lull_alloc(8);
        for (unsigned i = 0; i < 200; i++) {
            void **link = lull_alloc(sizeof *link);
            LULL_STORE(*link, root);
            root = link;
        }
        CHECK(lull_add_root_slots(&root, 1) == LULL_OK);
        begin_cycle();
        lull_idle(after_some_pauses, &(unsigned){pauses});
        more = lull_current_phase() == LULL_MARKING;
        finish_cycle(machine_answer);
        CHECK(lull_base(last) == last);
    }
}

struct inner {
    void *refs[40];
};
static const struct lull_field inner_fields[] = {LULL_REFS(struct inner, refs)};
static const struct lull_type inner_type = {LULL_LAYOUT(struct inner, inner_fields)};

struct outer {
    struct inner inners[8];
};
static const struct lull_field outer_fields[] = {
    LULL_NESTED_ARRAY(struct outer, inners, &inner_type)};
static const struct lull_type outer_type = {LULL_LAYOUT(struct outer, outer_fields)};

TEST(the_first_type_may_come_after_markers_have_traded_loads)
{
    static void *scanned_first[256];
    for (unsigned trial = 0; trial < 16; trial++) {
        machine_start(true);
        root = NULL;
        CHECK(lull_add_root_slots(&root, 1) == LULL_OK);
        CHECK(lull_add_root_slots(scanned_first, LULL_COUNT(scanned_first)) == LULL_OK);
        begin_cycle();
        lull_idle(after_some_pauses, &(unsigned){trial % 4});
        finish_cycle(machine_answer);

        struct outer *outer = root = lull_new(&outer_type);
        void *last = outer->inners[7].refs[39] = lull_alloc(8);
        begin_cycle();
        take_steps(trial / 4, machine_answer);
        lull_idle(after_some_pauses, &(unsigned){MOST_STEPS});
        CHECK(lull_current_phase() == LULL_RESTING && lull_base(last) == last);
    }
}

TEST(a_long_object_may_be_marked_while_it_becomes_plain)
{
    machine_start(false);
    root = lull_alloc(64 << 10);
    CHECK(lull_add_root_slots(&root, 1) == LULL_OK);
    granule start = granule_of((word)root);
    row_of(lull_bank_of(start), start)->kind_exact |= bit_of(start); /* lull_become is half done */
    lull_thread_switch(NULL);
    begin_cycle();
    finish_cycle(machine_answer);
    CHECK(lull_base(root) == root);
}

TEST(the_sweep_does_not_overtake_a_weak_reader)
{
    for (unsigned gap = 0;; gap++) {
        machine_start(true);
        CHECK(lull_set_config(&(struct lull_config){.strict = true, .slice_work = 1}) == LULL_OK);
        root = lull_alloc(8);
        CHECK(lull_add_root_slots(&root, 1) == LULL_OK);
        const struct lull_weak *weak = lull_weak_create(root);
        begin_cycle();
        while (lull_current_phase() == LULL_MARKING)
            take_steps(1, machine_answer);
        take_steps(gap, machine_answer);
        if (gap && lull_current_phase() != LULL_CLEARING)
            return;
        machine.stalls = true;
        ON_SECOND_CPU(CHECK(lull_weak_get(weak) == root));
        CHECK(!machine.stalls);
    }
}

static void play(void (*scene)(void))
{
    scene();
}

int main(int argc, char **argv)
{
    return run_tests(argc > 1 ? argv[1] : NULL, &(struct setting){"", play}, 1);
}
