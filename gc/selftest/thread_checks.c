/* Checks of a port with a preemptive scheduler. Each takes turns with a second mutator. */
#include "../plan/plan.h"
#include "../sync/hold.h"
#include "../trace/stack.h"
#include "check.h"
#include <lull/cpu.h>

#define WAITS_IN_A_HOLD 3

/* The first three are those of lull_cpu_spin_holding. */
enum {
    WAITING,
    HOLDING,
    COLLECTED,
    DISMISSED,
    GONE
};

/* Static, as the second thread may outlive a check that gives up on it. */
static struct {
    volatile uint32_t stage;
    volatile uint32_t turns;
    volatile word hidden;
    void *volatile handed_over; /* keeps the object until the register has it */
    volatile bool attached;
    volatile bool survived;
    volatile lull_status error;
    word patience; /* spins for a few time slices */
    void (*sleep)(void);
} partner;

static void note_whether_attached(void)
{
    const struct lull_thread *self = lull_thread_current();
    partner.attached = self && (!self->stack_high || on_stack_of(self, __builtin_frame_address(0)));
    cpu_fence(); /* `attached` is stored before `turns` */
}

static void collect_on_cue(void *arg)
{
    (void)arg;
    note_whether_attached();
    while (partner.stage != DISMISSED) {
        partner.turns++;
        if (partner.stage == HOLDING) {
            cpu_fence(); /* `stage` is read before what was handed over */
            partner.handed_over = NULL;
            lull_scrub_stack();
            lull_collect();
            partner.error = lull_take_error();
            partner.survived = lull_hidden_is_alive(partner.hidden);
            cpu_fence(); /* the results are stored before `stage` */
            partner.stage = COLLECTED;
        }
    }
    partner.stage = GONE;
}

/* How many spins passed before the partner had its next turn. */
NOINLINE static word spins_until_turn(word most)
{
    uint32_t before = partner.turns;
    word spins = 0;
    while (partner.turns == before && spins < most)
        spins++;
    return spins;
}

static const char *with_partner(struct trial *trial, void (*body)(void *arg),
                                bool (*spawn)(void (*body)(void *arg), void *arg),
                                const char *(*check)(struct trial *trial))
{
    if (!spawn)
        return skip(trial, "no spawn hook");
    partner.stage = WAITING;
    partner.turns = 0;
    if (!spawn(body, NULL))
        return "the spawn hook could not start a thread";
    if (spins_until_turn(UINT32_MAX) == UINT32_MAX) {
        partner.stage = DISMISSED;
        return "the spawned thread never ran: it must take turns with a busy caller";
    }

    cpu_fence(); /* `turns` is read before `attached` */
    const char *advice = partner.attached ? check(trial)
                                          : "Lull does not know that the spawned thread runs: call "
                                            "lull_thread_attach with its stack bounds, "
                                            "and lull_thread_switch at every switch";
    partner.stage = DISMISSED;
    while (partner.stage != GONE)
        ;
    return advice;
}

const char lull_advice_on_hold[] =
    "lull_port_hold lets another heap thread run: lock the scheduler, "
    "or raise the caller above every heap thread";

/* Spins that span several of the partner's turns. */
static word spins_for_some_turns(void)
{
    word spins = 1;
    for (unsigned i = 0; i < 3; i++)
        spins += spins_until_turn(UINT32_MAX / 16);
    return spins;
}

static bool partner_is_held_off(word patience)
{
    lull_lock();
    lull_plan_stop_world();
    bool held = spins_until_turn(patience) == patience;
    lull_plan_resume_world();
    lull_unlock();
    return held;
}

/* An emulator's ticks come in bursts, so one quiet wait shows too little. The next is longer. */
static const char *try_hold(struct trial *trial)
{
    (void)trial;
    for (unsigned wait = 0; wait < WAITS_IN_A_HOLD; wait++) {
        partner.patience += spins_for_some_turns();
        if (!partner_is_held_off(partner.patience))
            return lull_advice_on_hold;
    }
    return NULL;
}

static const char *hold_works(struct trial *trial)
{
    partner.patience = 0;
    return with_partner(trial, collect_on_cue, trial->spawn, try_hold);
}

static void wake_often(void *arg)
{
    (void)arg;
    for (note_whether_attached(); partner.stage != DISMISSED; partner.sleep())
        partner.turns++;
    partner.stage = GONE;
}

/* A caller that is raised to the partner's priority loses the CPU only when its time slice ends. */
static const char *try_hold_from_below(struct trial *trial)
{
    (void)trial;
    bool held = partner_is_held_off(spins_for_some_turns() + partner.patience);
    held &= !lull_hold_trial.failed;
    lull_hold_trial.failed = false; /* this advice says more */
    return held ? NULL
                : "lull_port_hold lets a heap thread of a higher priority run: lock the scheduler; "
                  "a ceiling must lie above all that they can inherit, as equals share time slices";
}

static const char *hold_works_across_priorities(struct trial *trial)
{
    if (!trial->spawn_highest || !trial->sleep)
        return skip(trial, "no spawn_highest and sleep hooks");
    partner.sleep = trial->sleep;
    return with_partner(trial, wake_often, trial->spawn_highest, try_hold_from_below);
}

NOINLINE static void hand_over(void)
{
    partner.handed_over = lull_alloc_data(1);
    partner.hidden = ~(word)partner.handed_over;
    cpu_fence(); /* both are stored before `stage` */
}

static const char *try_registers(struct trial *trial)
{
    for (unsigned index = 0; index < lull_cpu_register_count; index++) {
        hand_over();
        lull_scrub_stack();
        lull_cpu_spin_holding(index, partner.hidden, &partner.stage);
        cpu_fence(); /* `stage` is read before the results */
        if (partner.error == LULL_BAD_STACK)
            return "a preempted thread's stack pointer lies outside its stack bounds: "
                   "check stack_low, stack_high and saved_sp";
        if (!partner.survived) {
            trial->culprit = lull_cpu_register_names[index];
            return "this register is lost when its thread is preempted: save it on the stack "
                   "above saved_sp, or in the thread's `registers`";
        }
    }
    return NULL;
}

static const char *preempted_registers_are_roots(struct trial *trial)
{
    return with_partner(trial, collect_on_cue, trial->spawn, try_registers);
}

const struct check lull_thread_checks[] = {
    {"heap threads can be held off", hold_works},
    {"each register of a preempted thread keeps an object alive", preempted_registers_are_roots},
    {"heap threads of every priority can be held off", hold_works_across_priorities},
    {NULL, NULL},
};
