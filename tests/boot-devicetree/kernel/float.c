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

#ifdef __aarch64__
#include <aarch64/kernel/sysreg.h>

static void ignore(void *arg, uintptr_t value)
{
    (void)arg;
    (void)value;
}

/* Declared here too, as only the library is told that this CPU has it. */
size_t(lull_cpu_visit_lazy)(void (*visit)(void *arg, uintptr_t value), void *arg);

/* What a kernel that switches lazily does at the trap, but for saving the last owner's values. */
extern const char vectors_that_give_access[];
__asm__(".pushsection .text.vectors_that_give_access, \"ax\"\n"
        ".balign 2048\n"
        "vectors_that_give_access: .skip 512\n"
        "    str x0, [sp, #-16]!\n"
        "    mov x0, #3 << 20\n"
        "    msr cpacr_el1, x0\n"
        "    ldr x0, [sp], #16\n"
        "    eret\n"
        ".popsection");

TEST(a_scan_makes_a_lazy_kernel_save_the_last_owner_of_the_unit)
{
    const uintptr_t saved = lull_port_mask();
    const uint64_t vectors = SYSREG_READ(vbar_el1);
    SYSREG_WRITE(vbar_el1, vectors_that_give_access);
    SYSREG_WRITE(cpacr_el1, 0);
    (lull_cpu_visit_lazy)(ignore, NULL);
    const bool trapped = SYSREG_READ(cpacr_el1) != 0;
    SYSREG_WRITE(cpacr_el1, 3 << 20);
    SYSREG_WRITE(vbar_el1, vectors);
    lull_port_unmask(saved);
    CHECK(trapped);
}
#endif
