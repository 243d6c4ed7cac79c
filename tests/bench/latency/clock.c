#include "probe.h"

#include <console.h>
#include <cpus.h>
#include <hal/board.h>
#include <hal/kernel.h>
#include <lock.h>
#include <scheduler.h>

void (*volatile on_tick)(void);
uint32_t longest_switch;

/* All changed with interrupts masked. */
static uint64_t counts;
static uint64_t deducted;
static uint32_t last_reading;
static unsigned stops;
static struct thread_queue awaiting_halt;

bool __real_kernel_tick(void);
bool __wrap_kernel_tick(void);
void *__real_kernel_switch(void *sp);
void *__wrap_kernel_switch(void *sp);
void __real_cpu_halt(void);
void __wrap_cpu_halt(void);

void figure(const char *name, uint64_t value)
{
    print("# figure %s %llu\n", name, (unsigned long long)value);
}

uint64_t clock_stop(void)
{
    const uint32_t reading = counter_read();
    if (!stops++)
        counts += reading - last_reading;
    return counts * 5 / COUNTS_PER_5_INSTRUCTIONS - deducted;
}

void clock_deduct(uint32_t instructions)
{
    deducted += instructions;
}

void clock_resume(void)
{
    stops--;
    last_reading = counter_read();
}

uint64_t clock_now(void)
{
    const uintptr_t saved = lull_port_mask();
    const uint64_t now = clock_stop();
    clock_resume();
    lull_port_unmask(saved);
    return now;
}

#ifndef LULL_SMP
uint64_t __wrap_lull_port_clock(void);

/* Or the CPU budget would take the probes' time for the threads'. */
uint64_t __wrap_lull_port_clock(void)
{
    const uintptr_t saved = lull_port_mask();
    const uint64_t now = counts + (stops ? 0 : counter_read() - last_reading);
    const uint64_t instructions = now * 5 / COUNTS_PER_5_INSTRUCTIONS - deducted;
    lull_port_unmask(saved);
    return instructions;
}
#endif

__attribute__((noinline)) static uint32_t count_nothing(void)
{
    const uint32_t began = counter_read();
    return counter_read() - began;
}

__attribute__((noinline)) static uint32_t count_300_instructions(void)
{
    const uint32_t began = counter_read();
    __asm__ volatile(".rept 300; nop; .endr" : : : "memory");
    return counter_read() - began;
}

void clock_start(void)
{
    cpu_bind(0);
    const uintptr_t saved = lull_port_mask();
    const uint32_t counted = as_instructions(count_300_instructions() - count_nothing());
    lull_port_unmask(saved);
    if (counted != 300)
        kernel_panic("300 instructions count as %lu: run with -icount", (unsigned long)counted);
#ifdef LULL_SMP
    turns_start();
#endif
    board_timer_start((1000000000 >> ICOUNT_SHIFT) / INSTRUCTIONS_PER_TICK / cpus_count());
}

bool __wrap_kernel_tick(void)
{
    if (!is_measured())
        return __real_kernel_tick();
    clock_stop();
    if (on_tick)
        on_tick();
    const bool due = __real_kernel_tick();
    clock_resume();
    return due;
}

static bool urgent_thread_runs(void)
{
    return scheduler_running()->priority == PRIORITY_URGENT;
}

void *__wrap_kernel_switch(void *sp)
{
    if (!is_measured())
        return __real_kernel_switch(sp);
    if (urgent_thread_runs())
        clock_resume();
    const uint32_t began = counter_read();
    sp = __real_kernel_switch(sp);
    const uint32_t length = as_instructions(counter_read() - began);
    if (length > longest_switch)
        longest_switch = length;
    if (urgent_thread_runs())
        clock_stop();
    return sp;
}

void __wrap_cpu_halt(void)
{
    if (is_measured() && (MAX_CPUS == 1 || lull_current_phase() == LULL_RESTING)) {
        const uintptr_t saved = kernel_lock();
        scheduler_wake_all(&awaiting_halt);
        kernel_unlock(saved);
    }
    __real_cpu_halt();
}

void wait_for_halt(void)
{
    const uintptr_t saved = kernel_lock();
    scheduler_wait(&awaiting_halt, saved);
    kernel_unlock(saved);
}
