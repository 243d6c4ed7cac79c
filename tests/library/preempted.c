/* On Cortex-M3: a second thread preempts each play at every STRIDEth instruction, and either ends
 * the cycle under way, or begins one and takes it up to the stacks. Also what needs a handler or a
 * clock.
 */
#define _DEFAULT_SOURCE
#include "../bench/latency/cortex-m/counter.h"
#include "../support/tap.h"
#include "plays.h"

#include <lull/control.h>
#include <lull/plugin.h>
#include <lull/port.h>
#include <lull/stats.h>
#include <lull/thread.h>
#include <stdlib.h>
#include <string.h>

#define SYSTICK ((volatile uint32_t *)0xe000e010)
#define INTERRUPT_STATE (*(volatile uint32_t *)0xe000ed04)
#define VECTOR_TABLE (*(void *volatile *)0xe000ed08)

enum {
    SYSTICK_VECTOR = 15,
    PEND_SYSTICK = 1 << 26,
    THUMB_STATE = 1 << 24,
    SAVED_WORDS = 8 + 8, /* by switch_threads, and by the CPU */
    LEAD_IN = 50,        /* instructions, at most, from setting the timer to the play */
    MOST_POINTS = 1500   /* in one play; a longer one gets a longer stride */
};

/* Both threads use the main stack pointer. The collector's stack is the lower, and scanned first.
 */
static struct lull_thread collector, *worker;
static void *volatile saved_sps[2];
static volatile bool collecting, held, is_due, has_run;
static void (*volatile job)(void);
static void (*volatile on_tick)(void);

void lull_port_hold(enum lull_hold whom)
{
    if (whom == LULL_HOLD_THREADS)
        held = true;
    else
        __asm__ volatile("cpsid i" : : : "memory");
}

static void switch_now(void)
{
    INTERRUPT_STATE = PEND_SYSTICK;
    __asm__ volatile("dsb; isb" : : : "memory");
}

void lull_port_release(enum lull_hold whom)
{
    if (whom != LULL_HOLD_THREADS) {
        __asm__ volatile("cpsie i" : : : "memory");
        return;
    }
    held = false;
    if (is_due)
        switch_now();
}

void *choose_stack(void *sp);
LULL_NO_BARRIER void *choose_stack(void *sp)
{
    if (on_tick) {
        on_tick();
        return sp;
    }
    SYSTICK[0] = 0;
    if ((is_due = held))
        return sp;
    saved_sps[collecting] = sp;
    collecting = !collecting;
    lull_thread_switch(collecting ? &collector : worker);
    return saved_sps[collecting];
}

__attribute__((naked)) static void switch_threads(void)
{
    __asm__ volatile("push {r4-r11}; mov r0, sp; mov r4, lr; bl choose_stack;"
                     "mov lr, r4; mov sp, r0; pop {r4-r11}; bx lr");
}

static void collect_for_ever(void)
{
    for (;; switch_now()) {
        job();
        has_run = true;
    }
}

static void start_threads(void)
{
    static _Alignas(128) void (*vectors[SYSTICK_VECTOR + 1])(void);
    static _Alignas(8) uintptr_t stack[384];
    vectors[SYSTICK_VECTOR] = switch_threads;
    VECTOR_TABLE = vectors;

    uintptr_t *frame = stack + LULL_COUNT(stack) - SAVED_WORDS;
    frame[SAVED_WORDS - 2] = (uintptr_t)collect_for_ever & ~1U;
    frame[SAVED_WORDS - 1] = THUMB_STATE;
    saved_sps[true] = frame;
    collector = (struct lull_thread){
        .stack_low = stack, .stack_high = stack + LULL_COUNT(stack), .saved_sp = &saved_sps[true]};
    worker = lull_thread_current();
    worker->saved_sp = &saved_sps[false];
    if (lull_thread_attach(&collector) != LULL_OK)
        abort();
}

static void mark_up_to_own_stack(void)
{
    for (begin_cycle(); !lull_is_at_strict_caller();)
        lull_step();
}

static void tick_after(uint32_t instructions)
{
    SYSTICK[1] = instructions * COUNTS_PER_5_INSTRUCTIONS / 5 + 1;
    SYSTICK[2] = 0;
    SYSTICK[0] = 7;
}

/* How long the play has taken, if it was not preempted. */
static uint32_t played_for;

static const struct play *playing;

static void act_timed(union place *place, char *victim)
{
    const uint32_t began = counter_read();
    playing->act(place, victim);
    SYSTICK[0] = 0;
    played_for = (counter_read() - began) * 5 / COUNTS_PER_5_INSTRUCTIONS;
}

static NOINLINE bool loses_at(const struct play *play, void (*adversary)(void), uint32_t point)
{
    const struct play timed = {.act = act_timed};
    char *volatile victim;
    union place *volatile place = place_number(0);
    const uintptr_t hidden = make_victim(play, place, &victim);
    if (adversary == end_cycle)
        mark_up_to_own_stack();
    playing = play;
    job = adversary;
    has_run = false;
    if (point)
        tick_after(point);
    act_and_drop(&timed, place, &victim);
    end_cycle();
    return !survived(play, place, hidden);
}

static bool loses_somewhere(const struct play *play, void (*adversary)(void))
{
    loses_at(play, adversary, 0); /* the library may have something to set up */
    if (loses_at(play, adversary, 0))
        return true;
    const uint32_t length = played_for;
    const uint32_t stride = STRIDE * (length / MOST_POINTS + 1);
    size_t preemptions = 0;
    for (uint32_t point = 1; point < length + LEAD_IN; point += stride) {
        if (loses_at(play, adversary, point))
            return true;
        preemptions += has_run;
    }
    CHECK(preemptions >= length / stride / 2);
    return false;
}

static void report(bool ok, const struct play *play, const char *claim)
{
    ok &= !test_failed;
    test_failed = false;
    tests_failed += !ok;
    printf("%sok %d %s: %s\n", ok ? "" : "not ", ++tests_run, play->name, claim);
}

static void run_play(const struct play *play, const struct play *unguarded)
{
    if (play->made)
        report(loses_somewhere(unguarded, mark_up_to_own_stack), play,
               "loses its object without the plugin");
    report(!loses_somewhere(play, mark_up_to_own_stack) && !loses_somewhere(play, end_cycle), play,
           "keeps its object");
}

static uint32_t length_of_last_pause(void)
{
    last_pause_clock = machine_cycles;
    lull_collect();
    begin_cycle();
    end_cycle();
    last_pause_clock = NULL;
    return last_pause_time * 5 / COUNTS_PER_5_INSTRUCTIONS;
}

static void the_last_pause_grows_only_with_what_the_library_holds(void)
{
    static void *volatile blocks[300];
    struct vendor_note *volatile notes = NULL;
    const uint32_t before = length_of_last_pause();
    for (size_t i = 0; i < LULL_COUNT(blocks); i += 3) {
        blocks[i] = malloc(24);
        blocks[i + 1] = strdup("the program's own");
        blocks[i + 2] = realloc(vendor_resize(NULL, 2), 24);
        free(vendor_resize(NULL, 4));
        vendor_resize(NULL, 4);
    }
    CHECK(length_of_last_pause() < before + 1000);
    for (size_t i = 0; i < 100; i++)
        vendor_push((struct vendor_note **)&notes, NULL);
    CHECK(length_of_last_pause() > before + 3000);
    printf("# the last pause takes %lu instructions\n", (unsigned long)before);
    memset((void *)blocks, 0, sizeof blocks);
}

static void a_block_that_the_library_forgets_is_collected(void)
{
    for (size_t i = 0; i < 3000; i++)
        CHECK(vendor_resize(NULL, 20));
}

static struct vendor_note *handlers_notes;
static volatile size_t ticks, wrongs, refusals;

static void *new_mark(void)
{
    void **mark = malloc(2 * sizeof *mark);
    return mark ? *mark = mark : NULL;
}

static bool is_mark(void *const *mark)
{
    return mark && lull_base(mark) == mark && *mark == mark;
}

static size_t cycles(void)
{
    struct lull_stats stats;
    CHECK(lull_get_stats(&stats) == LULL_OK);
    return stats.counters.cycles;
}

static void renew_in_handler(void)
{
    if (handlers_notes) {
        void *mark = vendor_pop(&handlers_notes);
        wrongs += !is_mark(mark);
        free(mark);
    }
    refusals += !vendor_push(&handlers_notes, new_mark());
    lull_handler_ran();
    SYSTICK[1] = 30000 + ticks++ % 97 * 31;
}

static void a_handler_may_use_the_library_while_its_table_grows(void)
{
    const size_t before = cycles();
    on_tick = renew_in_handler;
    tick_after(100);
    for (size_t round = 0; ticks < 2000; round++) {
        struct vendor_note *volatile notes = NULL;
        for (size_t i = 0; i < round % 50 * 4; i++)
            CHECK(vendor_push((struct vendor_note **)&notes, new_mark()));
        while (notes)
            CHECK(is_mark(vendor_pop((struct vendor_note **)&notes)));
    }
    SYSTICK[0] = 0;
    on_tick = NULL;
    CHECK(!wrongs);
    CHECK(!refusals);
    CHECK(cycles() > before + 3);
}

static void push_in_handler(void)
{
    refusals += !vendor_push(&handlers_notes, NULL);
    ticks++;
}

static void a_handler_alone_can_grow_that_table(void)
{
    lull_collect();
    ticks = refusals = 0;
    on_tick = push_in_handler;
    for (tick_after(20000); ticks < 100;)
        continue;
    SYSTICK[0] = 0;
    on_tick = NULL;
    CHECK(!refusals);
    while (handlers_notes)
        vendor_pop(&handlers_notes);
    lull_collect();
}

static bool is_strict(void)
{
    struct lull_config config;
    return lull_get_config(&config) == LULL_OK && config.strict;
}

static void lend_many(void)
{
    static jmp_buf buffers[200];
    for (size_t i = 0; i < LULL_COUNT(buffers); i++)
        if (setjmp(buffers[i]))
            abort();
}

static void strict_mode_ends_if_a_loan_cannot_be_noted(void)
{
    CHECK(is_strict());
    static void *volatile *volatile all;
    for (void *volatile *block; (block = malloc(100)); all = block)
        *block = (void *)all;
    lend_many();
    lull_collect();
    CHECK(all && !is_strict());
}

int main(void)
{
    machine_start();
    start_stage();
    start_threads();
    RUN(the_last_pause_grows_only_with_what_the_library_holds);
    test_failed = false;
    for (size_t i = 0; guarded_plays[i].name; i++)
        run_play(&guarded_plays[i], &unguarded_plays[i]);
    RUN(a_block_that_the_library_forgets_is_collected);
    RUN(a_handler_may_use_the_library_while_its_table_grows);
    RUN(a_handler_alone_can_grow_that_table);
    RUN(strict_mode_ends_if_a_loan_cannot_be_noted);
    return finish_tests();
}
