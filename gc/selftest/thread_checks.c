/* Checks of a port with a preemptive scheduler. Each takes turns with a second mutator. */
#include "../plan/plan.h"
#include "../sync/sync.h"
#include "../trace/stack.h"
#include "check.h"
#include <lull/cpu.h>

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
} partner;

static void collect_on_cue(void *arg)
{
    (void)arg;
    const struct lull_thread *self = lull_thread_current();
    partner.attached = self && (!self->stack_high || on_stack_of(self, __builtin_frame_address(0)));
    cpu_fence(); /* `attached` is stored before `turns` */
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

static const char *with_partner(struct trial *trial, const char *(*check)(struct trial *trial))
{
    if (!trial->spawn)
        return skip(trial, "no spawn hook");
    partner.stage = WAITING;
    partner.turns = 0;
    if (!trial->spawn(collect_on_cue, NULL))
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

static const char *try_hold(struct trial *trial)
{
    (void)trial;
    word patience = 1;
    for (unsigned i = 0; i < 3; i++)
        patience += spins_until_turn(UINT32_MAX / 4);
    lull_lock();
    lull_plan_stop_world();
    bool held = spins_until_turn(patience) == patience;
    lull_plan_resume_world();
    lull_unlock();
    return held ? NULL
                : "lull_port_hold lets another heap thread run: "
                  "raise the caller to their priority ceiling, or lock the scheduler";
}

static const char *hold_works(struct trial *trial)
{
    return with_partner(trial, try_hold);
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
    return with_partner(trial, try_registers);
}

const struct check lull_thread_checks[] = {
    {"heap threads can be held off", hold_works},
    {"each register of a preempted thread keeps an object alive", preempted_registers_are_roots},
    {NULL, NULL},
};
