/* For a kernel built with FLOAT=yes. */
#include "../../kernel/test.h"
#include "scheduler.h"
#include <lull/cpu.h>
#include <lull/port.h>

/* The sums stay in registers. Each is exact, being a small whole number. */
static void sum_while_preempted(void *arg)
{
    enum {
        TURNS = 1000,
        SWITCHES = 20
    };
    const unsigned step = (unsigned)(uintptr_t)arg;
    const uint32_t first = scheduler_switches();
    while (scheduler_switches() - first < SWITCHES) {
        float sum = 0;
        for (volatile unsigned i = 0; i < TURNS; i++)
            sum += (float)step;
        if (!CHECK((unsigned)sum == step * TURNS))
            return;
    }
}

TEST(each_thread_gets_its_floating_point_registers_back)
{
    struct thread *other = start(PRIORITY_NORMAL, sum_while_preempted, (void *)3);
    sum_while_preempted((void *)7);
    thread_join(other);
}

#ifdef __riscv
#include <riscv/kernel/csr.h>

static void note_call(void *called, const void *sp)
{
    (void)sp;
    *(bool *)called = true;
}

TEST(the_spill_does_not_trap_while_the_floating_point_unit_is_off)
{
    bool called = false;
    const uintptr_t saved = lull_port_mask();
    CSR_CLEAR(CSR(status), STATUS_FLOAT_STATE);
    lull_cpu_spill(note_call, &called);
    CSR_SET(CSR(status), STATUS_FLOAT_ON);
    lull_port_unmask(saved);
    CHECK(called);
}
#endif
