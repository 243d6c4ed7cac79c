/* The self-test, on a port with real stacks, a timer and two preemptive threads; and what it says
 * when one part of that port is broken. */
#define _GNU_SOURCE
#include "unit.h"
#include <lull/selftest.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/time.h>

extern char __data_start[], __bss_start[], _end[];

static enum {
    NO_FLAW,
    MASK_IGNORED,
    REVERSED_STACK,
    SHORT_STACK,
    BSS_LEFT_OUT,
    HOLD_IGNORED,
    NO_SECOND_THREAD,
    SWITCH_UNANNOUNCED,
    REGISTERS_LEFT_OUT,
    WILD_SAVED_SP
} flaw;

/* Each is a POSIX thread that runs only when it is given its turn. */
static struct task {
    struct lull_thread lull;
    void *sp;
    sem_t turn;
} tasks[2];

static volatile size_t current;
static volatile bool two_tasks;
static volatile uint32_t ticks;
static volatile bool tick_pending;

static void wait_for_turn(struct task *task)
{
    while (sem_wait(&task->turn))
        ;
}

static void give_turn(size_t next)
{
    current = next;
    if (flaw != SWITCH_UNANNOUNCED)
        lull_thread_switch(&tasks[next].lull);
    sem_post(&tasks[next].turn);
}

/* The kernel has put every register on the stack, above this frame. */
static void tick(int signal_number)
{
    (void)signal_number;
    tick_pending = sim.masked && flaw != MASK_IGNORED;
    if (tick_pending)
        return;
    ticks++;
    if (!two_tasks || sim.in_handler || (sim.held[LULL_HOLD_THREADS] && flaw != HOLD_IGNORED))
        return;
    struct task *self = &tasks[current];
    self->sp = flaw == REGISTERS_LEFT_OUT ? (void *)self->lull.stack_high
               : flaw == WILD_SAVED_SP    ? self
                                          : __builtin_frame_address(0);
    give_turn(!current);
    wait_for_turn(self);
}

static void count_pending_tick(void)
{
    ticks += tick_pending;
    tick_pending = false;
}

static void let_ticks_in(bool in)
{
    sigset_t timer;
    sigemptyset(&timer);
    sigaddset(&timer, SIGVTALRM);
    pthread_sigmask(in ? SIG_UNBLOCK : SIG_BLOCK, &timer, NULL);
}

static lull_status attach_self(struct task *task)
{
    pthread_attr_t attributes;
    void *low;
    size_t size;
    CHECK(!pthread_getattr_np(pthread_self(), &attributes));
    CHECK(!pthread_attr_getstack(&attributes, &low, &size));
    task->lull = (struct lull_thread){.stack_low = low, .saved_sp = &task->sp};
    task->lull.stack_high = (char *)low + (flaw == SHORT_STACK      ? KIB
                                           : flaw == REVERSED_STACK ? 0
                                                                    : size);
    task->sp = __builtin_frame_address(0);
    return lull_thread_attach(&task->lull);
}

static void (*second_body)(void *arg);

static void *run_second_task(void *arg)
{
    CHECK_OK(attach_self(&tasks[1]));
    sem_post(&tasks[0].turn);
    wait_for_turn(&tasks[1]);
    let_ticks_in(true);
    second_body(arg);
    let_ticks_in(false);
    two_tasks = false;
    CHECK_OK(lull_thread_detach(&tasks[1].lull));
    give_turn(0);
    return NULL;
}

static bool spawn(void (*body)(void *arg), void *arg)
{
    while (two_tasks)
        ;
    pthread_t thread;
    second_body = body;
    let_ticks_in(false);
    two_tasks = flaw != NO_SECOND_THREAD && !pthread_create(&thread, NULL, run_second_task, arg);
    if (two_tasks)
        wait_for_turn(&tasks[0]);
    let_ticks_in(true);
    return flaw != NO_SECOND_THREAD;
}

static lull_status start_port(void)
{
    lull_status status = attach_self(&tasks[0]);
    if (status != LULL_OK)
        return status;
    lull_thread_switch(&tasks[0].lull);
    char *end = flaw == BSS_LEFT_OUT ? __bss_start : _end;
    return lull_add_root_range(__data_start, (size_t)(end - __data_start));
}

static void sleep_a_tick(void)
{
    for (const uint32_t before = ticks; ticks == before;)
        ;
}

/* The timer counts this process's own CPU time, so a busy machine changes nothing. */
static const struct lull_selftest_hooks *boot(void)
{
    static struct lull_selftest_hooks hooks = {
        .spawn = spawn, .spawn_highest = spawn, .sleep = sleep_a_tick};
    hooks.ticks = flaw <= MASK_IGNORED ? &ticks : NULL; /* that check is slow */
    sim_reset();
    sim.start = start_port;
    sim.interrupt = count_pending_tick;
    sem_init(&tasks[0].turn, 0, 0);
    sem_init(&tasks[1].turn, 0, 0);
    CHECK(!sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART},
                     NULL));
    CHECK(!setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL));
    return &hooks;
}

static lull_status run_on_lent_ram(const struct lull_selftest_hooks *hooks)
{
    lull_status status =
        lull_selftest(sim_ram(LULL_SELFTEST_MIN_SIZE), LULL_SELFTEST_MIN_SIZE, hooks);
    let_ticks_in(false);
    return status;
}

static void check_diagnosis(const char *advice)
{
    CHECK_REFUSES(run_on_lent_ram(boot()), LULL_SELFTEST_FAILED);
    CHECK(sim_logged(advice) && sim_logged("\nnot ok "));
}

TEST(the_selftest_passes_on_a_sound_port_and_gives_the_ram_back)
{
    CHECK_OK(run_on_lent_ram(boot()));
    CHECK(sim_logged("KTAP version 1\n1..") && !sim_logged("not ok") && !sim_logged("SKIP"));
    CHECK_FAILS(lull_alloc(1), LULL_NOT_STARTED);
}

TEST(the_selftest_runs_in_a_live_heap_and_skips_what_it_has_no_hook_for)
{
    static void *root;
    boot();
    CHECK_OK(lull_init(sim_ram(UNIT_RAM), UNIT_RAM, NULL));
    make_list(&root, 100);
    CHECK_OK(lull_selftest(NULL, 0, NULL));
    CHECK(sim_logged("SKIP no ticks hook") && sim_logged("SKIP no spawn hook"));
    check_list(root, 100);
}

TEST(the_selftest_says_why_it_cannot_start)
{
    CHECK_REFUSES(lull_selftest(sim_ram(UNIT_RAM), UNIT_RAM, NULL), LULL_ALREADY_STARTED);
    AS_HANDLER(CHECK_REFUSES(lull_selftest(NULL, 0, NULL), LULL_WRONG_CONTEXT));
    CHECK(sim_logged("lull_port_in_handler"));
    boot();
    CHECK_REFUSES(lull_selftest(sim_ram(KIB), KIB, NULL), LULL_BANK_TOO_SMALL);
    CHECK(sim_logged("LULL_SELFTEST_MIN_SIZE") && sim_logged("not ok 1"));
    flaw = REVERSED_STACK;
    CHECK_REFUSES(run_on_lent_ram(boot()), LULL_BAD_STACK);
    CHECK(sim_logged("missing or reversed"));
}

TEST(the_selftest_names_wrong_stack_bounds)
{
    flaw = SHORT_STACK;
    check_diagnosis("stack_low and stack_high must span");
}

TEST(the_selftest_names_an_unregistered_section)
{
    flaw = BSS_LEFT_OUT;
    check_diagnosis(".bss: this data section is not registered");
}

TEST(the_selftest_names_a_mask_that_does_not_mask)
{
    flaw = MASK_IGNORED;
    check_diagnosis("does not mask");
}

TEST(the_selftest_names_a_mask_that_does_not_nest)
{
    const struct lull_selftest_hooks *hooks = boot();
    sim.flat_mask = true;
    CHECK_STATUS(run_on_lent_ram(hooks), LULL_SELFTEST_FAILED);
    CHECK(sim_logged("does not nest"));
}

TEST(the_selftest_names_a_hold_that_does_not_hold)
{
    flaw = HOLD_IGNORED;
    check_diagnosis("lull_port_hold lets another heap thread run");
}

TEST(the_selftest_names_a_spawn_hook_that_fails)
{
    flaw = NO_SECOND_THREAD;
    check_diagnosis("could not start a thread");
}

TEST(the_selftest_names_a_scheduler_that_does_not_announce_switches)
{
    flaw = SWITCH_UNANNOUNCED;
    check_diagnosis("lull_thread_switch at every switch");
}

TEST(the_selftest_names_a_register_that_preemption_loses)
{
    flaw = REGISTERS_LEFT_OUT;
    check_diagnosis("is lost when its thread is preempted");
}

TEST(the_selftest_names_a_wild_saved_stack_pointer)
{
    flaw = WILD_SAVED_SP;
    check_diagnosis("a preempted thread's stack pointer lies outside");
}
