#include "../test.h"
#include "timer.h"

#include <cortex-m/kernel/system.h>
#include <lull/cpu.h>
#include <string.h>

#define FPCCR REGISTER(0xe000ef34)
#define FPCCR_LAZY_SAVE_PENDING 1U
#define FPCAR REGISTER(0xe000ef38)

static uintptr_t hidden;
static volatile uint32_t stage;
static void *volatile until_held;
static volatile bool caught_unsaved;

static void *new_object(void)
{
    return until_held = lull_alloc_data(1);
}

static void spin(void *name)
{
    unsigned index = 0;
    while (strcmp(lull_cpu_register_names[index], name) != 0)
        index++;
    lull_cpu_spin_holding(index, hidden, &stage);
}

static struct thread *start_holding(const char *name)
{
    hidden = make_hidden(new_object);
    stage = 0;
    struct thread *thread = start(PRIORITY_LOW, spin, (void *)name);
    while (stage != 1)
        thread_sleep(1);
    until_held = NULL;
    return thread;
}

/* The room for s0-s15 is still unwritten, and may hold a copy from an earlier switch. */
static void wipe_unsaved_frame(void *arg)
{
    (void)arg;
    if (!(FPCCR & FPCCR_LAZY_SAVE_PENDING) || !lull_base((void *)FPCAR))
        return;
    for (unsigned i = 0; i < 16; i++)
        ((volatile uint32_t *)FPCAR)[i] = 0;
    caught_unsaved = true;
}

TEST(fpu_register_that_was_stacked_lazily_keeps_an_object)
{
    struct timer *timer = must_exist(timer_create(wipe_unsaved_frame, NULL), "a timer");
    struct thread *holder = start_holding("s3");

    caught_unsaved = false;
    for (unsigned tries = 0; tries < 100 && !caught_unsaved; tries++) {
        timer_start(timer, 1);
        thread_sleep(1);
    }
    CHECK(caught_unsaved);
    wipe_dead_stack();
    lull_collect();
    CHECK(is_allocated(hidden));
    stage = 2;
    thread_join(holder);
}

/* Loads s0-s31 from `arg`, waits for stage 2, and stores them back. */
static void fill_fpu_and_spin(void *arg)
{
    uint32_t *values = arg;

    __asm__ volatile("    vpush {s16-s31}\n"
                     "    vldm %0, {s0-s31}\n"
                     "    movs r0, #1\n"
                     "    str r0, [%1]\n"
                     "1:  ldr r0, [%1]\n"
                     "    cmp r0, #2\n"
                     "    bne 1b\n"
                     "    vstm %0, {s0-s31}\n"
                     "    vpop {s16-s31}"
                     :
                     : "r"(values), "r"(&stage)
                     : "r0", "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "cc", "memory");
}

static void sleep_then_read_fpu(void *arg)
{
    while (stage != 1)
        thread_sleep(1);
    __asm__ volatile("vstm %0, {s0-s31}" : : "r"(arg) : "memory");
}

TEST(fpu_registers_are_restored_and_leak_to_no_other_thread)
{
    enum {
        COUNT = 32,
        BASE = 0x7e570000
    };
    uint32_t own[COUNT], other[COUNT];

    for (unsigned i = 0; i < COUNT; i++)
        own[i] = BASE + i;
    stage = 0;
    struct thread *filler = start(PRIORITY_LOW, fill_fpu_and_spin, own);
    thread_join(start(PRIORITY_NORMAL, sleep_then_read_fpu, other));
    stage = 2;
    thread_join(filler);

    for (unsigned i = 0; i < COUNT; i++) {
        CHECK(own[i] == BASE + i);
        CHECK(other[i] == 0);
    }
}
