#define _GNU_SOURCE
#include "sim.h"
#include "check.h"
#include <lull/internal/buffer.h>
#include <string.h>
#include <sys/mman.h>

enum {
    RAM_ALIGNMENT = 1 << 20,
    MOST_JUNK = 4 << 20 /* at each end, so that a huge bank costs nothing until it is used */
};

struct sim sim;
unsigned sim_promises;

void *sim_ram(size_t size)
{
    char *area = mmap(NULL, size + 2 * RAM_ALIGNMENT, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(area != MAP_FAILED);
    char *ram = area + (RAM_ALIGNMENT - (uintptr_t)area % RAM_ALIGNMENT);
    CHECK(mprotect(ram, size, PROT_READ | PROT_WRITE) == 0);
    size_t junk = size < MOST_JUNK ? size : MOST_JUNK;
    memset(ram, SIM_JUNK, junk);
    memset(ram + size - junk, SIM_JUNK, junk);
    return ram;
}

void sim_reset(void)
{
    memset(&sim, 0, sizeof sim);
    lull_shutdown();
    lull_take_error();
}

static void start_on(char *ram, size_t size, const struct lull_config *config)
{
    sim_reset();
    sim.ram = ram;
    sim.ram_size = size;
    struct lull_config promising = config ? *config : (struct lull_config){0};
    promising.promises |= sim_promises;
    CHECK_OK(lull_init(ram, size, config || sim_promises ? &promising : NULL));
}

void sim_start(size_t size, const struct lull_config *config)
{
    start_on(sim_ram(size), size, config);
}

void sim_restart(const struct lull_config *config)
{
    start_on(sim.ram, sim.ram_size, config);
}

void sim_make_context(struct sim_thread *thread)
{
    *thread = (struct sim_thread){.sp = thread->stack};
    thread->lull.stack_low = thread->stack;
    thread->lull.stack_high = thread->stack + SIM_STACK_WORDS;
    thread->lull.saved_sp = &thread->sp;
    thread->lull.registers = thread->registers;
    thread->lull.registers_size = sizeof thread->registers;
}

void sim_attach(struct sim_thread *thread)
{
    sim_make_context(thread);
    CHECK_OK(lull_thread_attach(&thread->lull));
}

void sim_switch(struct sim_thread *thread)
{
    CHECK(!sim.masked && !sim.held[LULL_HOLD_THREADS]);
    sim.running = thread;
    lull_thread_switch(thread ? &thread->lull : NULL);
    sim_open_fast_path();
}

void sim_open_fast_path(void)
{
    lull_gate.stack_low = 0;
    lull_gate.stack_size = lull_gate.stack_size ? UINTPTR_MAX : 0;
    lull_gate.inline_size = lull_gate.inline_size ? UINTPTR_MAX : 0;
}

void sim_enter_handler(void)
{
    CHECK(!sim.masked && !sim.in_handler);
    sim.in_handler = true;
}

void sim_leave_handler(void)
{
    CHECK(!sim.masked);
    sim.in_handler = false;
}

bool sim_logged(const char *text)
{
    return strstr(sim.log, text) != NULL;
}

void sim_check_at_rest(void)
{
    CHECK(!sim.masked && !sim.held[LULL_HOLD_THREADS] && !sim.held[LULL_HOLD_HANDLERS]);
}

static void offer_interrupt(void)
{
    if (sim.interrupt && !sim.masked && !sim.in_handler)
        AS_HANDLER(sim.interrupt());
}

/* The linker's --wrap puts this in place of the CPU's spill. */
void __real_lull_cpu_spill(void (*body)(void *arg, const void *sp), void *arg);
void __wrap_lull_cpu_spill(void (*body)(void *arg, const void *sp), void *arg);
void __wrap_lull_cpu_spill(void (*body)(void *arg, const void *sp), void *arg)
{
    if (sim.running && !sim.real_stack)
        body(arg, sim.running->sp);
    else
        __real_lull_cpu_spill(body, arg);
}

lull_status lull_port_start(void)
{
    if (sim.start)
        return sim.start();
    sim_make_context(&sim.main);
    lull_status status = lull_thread_attach(&sim.main.lull);
    if (status == LULL_OK)
        sim_switch(&sim.main);
    return status;
}

uintptr_t lull_port_mask(void)
{
    offer_interrupt();
    bool before = sim.masked;
    sim.masked = true;
    return before;
}

void lull_port_unmask(uintptr_t saved)
{
    CHECK((sim.masked || sim.flat_mask) && saved <= 1);
    sim.masked = saved && !sim.flat_mask;
    offer_interrupt();
}

void lull_port_hold(enum lull_hold whom)
{
    CHECK(!sim.in_handler && !sim.held[whom]);
    CHECK(whom == LULL_HOLD_THREADS || sim.held[LULL_HOLD_THREADS]);
    offer_interrupt();
    sim.held[whom] = true;
    sim.holds[whom]++;
}

void lull_port_release(enum lull_hold whom)
{
    CHECK(!sim.in_handler && sim.held[whom]);
    sim.held[whom] = false;
    CHECK(!sim.held[LULL_HOLD_HANDLERS]);
    offer_interrupt();
    if (whom == LULL_HOLD_THREADS && sim.released)
        sim.released();
}

bool lull_port_in_handler(void)
{
    return sim.in_handler;
}

bool lull_port_interrupt_pending(void)
{
    return sim.pending && sim.pending();
}

void lull_port_panic(const char *message)
{
    if (!sim.on_panic)
        FAIL("panic: %s", message);
    lull_port_log(message);
    longjmp(*sim.on_panic, 1);
}

uint64_t lull_port_clock(void)
{
    return sim.clock += 1 + sim.slowness;
}

void lull_port_log(const char *text)
{
    strncat(sim.log, text, sizeof sim.log - 1 - strlen(sim.log));
}

const char *check_log(void)
{
    return sim.log;
}
