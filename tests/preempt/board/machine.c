/* The sweep's machine on an emulated board: a kernel of two threads, on the test kernel's traps,
 * context switch and mask. QEMU counts time in instructions, so the timer stops the victim at a
 * chosen one. Each trial builds its scene again. */
#include "../machine.h"
#include "alarm.h"

#include "console.h"
#include "dump.h"

#include <hal/board.h>
#include <hal/cpu.h>
#include <hal/kernel.h>
#include <lull/port.h>

extern const char lull_port_stack_low[];

static void *director_sp;
static volatile bool in_victim;
static volatile bool armed;
static void (*volatile pending_handler)(void);
static volatile uint32_t delay_ns;

bool machine_in_handler(void)
{
    return cpu_in_handler();
}

char *machine_spare_ram(void)
{
    static _Alignas(ROW_SIZE) char ram[HAS_SPARE_RAM ? SPARE_RAM_BYTES : 1];
    return ram;
}

void lull_port_panic(const char *message)
{
    sweep_describe_trial();
    kernel_panic("Lull: %s", message);
}

/* A trial is repeated from its description, so it needs no dump. */
void dump_after_panic(void)
{
}

bool kernel_tick(void)
{
    const bool due = armed;
    armed = false;
    alarm_stop();
    return due;
}

void *kernel_switch(void *sp)
{
    in_victim = !in_victim;
    if (!in_victim) {
        victim.sp = sp;
        return director_sp;
    }
    director_sp = sp;
    if (pending_handler)
        pending_handler();
    return victim.sp;
}

static void run_victim(void *arg)
{
    const struct play *play = arg;
    const uintptr_t saved = lull_port_mask();
    alarm_start(delay_ns);
    armed = true;
    lull_port_unmask(saved);

    play->run();
    armed = false;
    victim.finished = true;
    cpu_switch();
}

bool machine_stop_after(const struct play *play, size_t count, bool afresh)
{
    (void)afresh;
    play->prepare();
    victim.sp = cpu_context_create(victim.stack, sizeof victim.stack, run_victim, (void *)play);
    victim.finished = false;
    /* The middle of an instruction, so that rounding to the timer's counts never changes which. */
    delay_ns = (uint32_t)count * INSTRUCTION_NS + INSTRUCTION_NS / 2;
    machine_resume(NULL);
    return !victim.finished;
}

void machine_resume(void (*handler)(void))
{
    pending_handler = handler;
    cpu_switch();
}

const void *machine_stack_low(void)
{
    return lull_port_stack_low;
}

void kernel_main(void)
{
    board_timer_start(2); /* as slow as every board can go */
    board_power_off(!sweep_all(board_command_line()));
}
