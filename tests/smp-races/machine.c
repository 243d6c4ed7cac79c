#include "machine.h"
#include "../../gc/heap/block.h"
#include <lull/control.h>
#include <lull/port.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct machine machine;
static jmp_buf *end_of_stall;

static struct task builder;

static void attach(struct task *task)
{
    memset(task, 0, sizeof *task);
    task->lull.stack_low = task->stack;
    task->lull.stack_high = task->saved_sp = task->stack + STACK_WORDS;
    task->lull.saved_sp = &task->saved_sp;
    CHECK(lull_thread_attach(&task->lull) == LULL_OK);
}

void machine_start(bool strict)
{
    static _Alignas(4096) char ram[256 << 10];
    memset(&machine, 0, sizeof machine);
    lull_shutdown();
    struct lull_config config = {.strict = strict,
                                 .slice_work = 64,
                                 .max_cpus = 2,
                                 .promises =
                                     LULL_HANDLERS_HIDE_NO_POINTERS | LULL_FIELDS_USE_THE_BARRIER};
    CHECK(lull_init(ram, sizeof ram, &config) == LULL_OK);
    ON_SECOND_CPU(CHECK(lull_smp_join() == LULL_OK));
    attach(&builder);
    lull_thread_switch(&builder.lull);
}

void machine_run(struct task *task)
{
    attach(task);
    machine.running = task;
    ON_SECOND_CPU(lull_thread_switch(&task->lull));
}

void machine_answer(void)
{
    if (machine.interrupted) {
        machine.interrupted = false;
        ON_SECOND_CPU(lull_smp_answer());
    }
}

/* The linker's --wrap puts this in place of the CPU's spill. */
void __wrap_lull_cpu_spill(void (*body)(void *arg, const void *sp), void *arg);
void __wrap_lull_cpu_spill(void (*body)(void *arg, const void *sp), void *arg)
{
    const struct task *task = machine.cpu ? machine.running : &builder;
    body(arg, task ? task->stack + (machine.cpu ? 0 : STACK_WORDS - 1) : NULL);
}

granule __real_lull_block_around(const struct bank *bank, granule at);
granule __wrap_lull_block_around(const struct bank *bank, granule at);
granule __wrap_lull_block_around(const struct bank *bank, granule at)
{
    static jmp_buf resume;
    if (machine.cpu && machine.stalls) {
        machine.stalls = false;
        machine.cpu = 0;
        end_of_stall = &resume;
        if (!setjmp(resume)) {
            while (lull_current_phase() != LULL_RESTING)
                lull_step();
        }
        end_of_stall = NULL;
        machine.cpu = 1;
    }
    return __real_lull_block_around(bank, at);
}

lull_status lull_port_start(void)
{
    return LULL_OK;
}

unsigned lull_port_cpu(void)
{
    return machine.cpu;
}

void lull_port_interrupt(unsigned cpu)
{
    machine.interrupted |= cpu == 1;
}

/* Nothing else runs meanwhile, so a wait can only be for the next step of the test. */
void lull_port_relax(unsigned turns)
{
    if (end_of_stall)
        longjmp(*end_of_stall, 1);
    if (machine.on_panic && strstr(machine.log, "never wait\n"))
        longjmp(*machine.on_panic, 1);
    CHECK(turns < MOST_STEPS);
    machine.waits++;
    if (machine.on_wait)
        machine.on_wait();
}

void lull_port_log(const char *text)
{
    strncat(machine.log, text, sizeof machine.log - strlen(machine.log) - 1);
}

void lull_port_panic(const char *message)
{
    lull_port_log(message);
    if (!machine.on_panic)
        FAIL("%s", machine.log);
    longjmp(*machine.on_panic, 1);
}

uint64_t lull_port_clock(void)
{
    static uint64_t now;
    return now += machine.tick;
}

uint32_t lull_port_clock_khz(void)
{
    return 1;
}

uintptr_t lull_port_mask(void)
{
    return 0;
}

void lull_port_unmask(uintptr_t saved)
{
    (void)saved;
}

void lull_port_hold(enum lull_hold whom)
{
    (void)whom;
}

void lull_port_release(enum lull_hold whom)
{
    (void)whom;
}
