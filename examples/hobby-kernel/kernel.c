/* A round-robin scheduler for QEMU's RISC-V `virt` machine, in machine mode. */
#include "kernel.h"

#define UART (*(volatile char *)0x10000000)
#define POWER (*(volatile uint32_t *)0x100000)
#define TIME ((volatile uint32_t *)0x200bff8)
#define ALARM ((volatile uint32_t *)0x2004000)
#define TIMER_INTERRUPT 0x80000007

enum {
    TASKS = 8,
    STACK_WORDS = 1024,
    FRAME_WORDS = 32,
    PC = 0,
    A0 = 10,
    A1 = 11,
    ECALL = 11,
    TIME_PER_TICK = 10000
};

extern char free_ram[];
volatile uint32_t ticks;

/* The first runs on the boot stack, and the last is the idle task. */
static struct task tasks[TASKS];
static _Alignas(16) uintptr_t stacks[TASKS - 1][STACK_WORDS];
static struct task *const idle_task = &tasks[TASKS - 1];
static struct task *volatile current = tasks;
static volatile unsigned preemption_locks;
static volatile bool switch_wanted;

void print(const char *text)
{
    while (*text)
        UART = *text++;
}

void power_off(bool passed)
{
    for (;;)
        POWER = passed ? 0x5555 : 0x13333;
}

static void yield(void)
{
    __asm__ volatile("ecall" ::: "memory");
}

void preemption_off(void)
{
    preemption_locks++;
}

void preemption_on(void)
{
    if (!--preemption_locks && switch_wanted)
        yield();
}

void sleep(uint32_t duration)
{
    current->wake_at = ticks + duration;
    yield();
}

static void set_alarm(void)
{
    uint32_t high, low;
    do {
        high = TIME[1];
        low = TIME[0];
    } while (high != TIME[1]);
    ALARM[1] = high + (low + TIME_PER_TICK < low);
    ALARM[0] = low + TIME_PER_TICK;
}

static struct task *next_ready(void)
{
    for (unsigned i = 1; i <= TASKS; i++) {
        struct task *task = &tasks[(current - tasks + i) % TASKS];
        if (task->alive && (int32_t)(ticks - task->wake_at) >= 0)
            return task;
    }
    return idle_task;
}

void *handle_trap(uintptr_t *frame, uintptr_t cause);
void *handle_trap(uintptr_t *frame, uintptr_t cause)
{
    if (cause == TIMER_INTERRUPT) {
        ticks++;
        set_alarm();
    } else if (cause == ECALL) {
        frame[PC] += 4;
    } else {
        print("unexpected trap\n");
        power_off(false);
    }
    if ((switch_wanted = preemption_locks))
        return frame;
    current->sp = frame;
    current = next_ready();
    heap_task_runs(current);
    return current->sp;
}

static void run_task(void (*body)(void *), void *arg)
{
    body(arg);
    heap_task_ends(current);
    current->alive = false;
    yield();
}

static uintptr_t *build_frame(struct task *task, void (*body)(void *), void *arg)
{
    uintptr_t *stack = stacks[task - tasks - 1];
    uintptr_t *frame = task->sp = stack + STACK_WORDS - FRAME_WORDS;
    frame[PC] = (uintptr_t)run_task;
    frame[A0] = (uintptr_t)body;
    frame[A1] = (uintptr_t)arg;
    task->wake_at = ticks;
    return stack;
}

bool spawn(void (*body)(void *), void *arg)
{
    preemption_off();
    struct task *task = tasks;
    while (task < idle_task && task->alive)
        task++;
    if (task < idle_task) {
        heap_task_begins(task, build_frame(task, body, arg), sizeof stacks[0]);
        task->alive = true;
    }
    preemption_on();
    return task < idle_task;
}

/* A task that wakes preempts this one between two slices, so lull_idle need not watch for work. */
static void idle(void *unused)
{
    (void)unused;
    for (;;) {
        if (!lull_idle(NULL, NULL))
            __asm__ volatile("wfi");
    }
}

void kernel_main(void);
void kernel_main(void)
{
    current->alive = true;
    heap_start(current, free_ram, 128 * 1024);
    build_frame(idle_task, idle, NULL);
    set_alarm();
    __asm__ volatile("csrs mie, %0; csrs mstatus, 8" : : "r"(0x80) : "memory");
    power_off(run_programs());
}
