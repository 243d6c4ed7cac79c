/* lull_port_interrupt_pending, with time counted in instructions. */
#include "../../kernel/test.h"
#include "timer.h"

#include <lull/port.h>

static void await_tick(void)
{
    const uint32_t before = timer_ticks;
    while (timer_ticks == before) {
    }
}

TEST(no_interrupt_is_pending_just_after_a_tick)
{
    await_tick();
    const uintptr_t saved = lull_port_mask();
    const bool pending = lull_port_interrupt_pending();
    lull_port_unmask(saved);
    CHECK(!pending);
}

TEST(a_tick_that_waits_behind_the_mask_is_pending)
{
    enum {
        SPINS_OF_SEVERAL_TICKS = 100000,
        SPINS_TO_TAKE_IT = 16
    };
    await_tick();
    const uintptr_t saved = lull_port_mask();
    const uint32_t before = timer_ticks;
    bool pending = false;
    for (unsigned spins = 0; spins < SPINS_OF_SEVERAL_TICKS && !pending; spins++)
        pending = lull_port_interrupt_pending();
    const bool still_pending = lull_port_interrupt_pending();
    const bool held_back = timer_ticks == before;
    lull_port_unmask(saved);
    for (volatile unsigned spins = 0; spins < SPINS_TO_TAKE_IT; spins++) {
    }
    CHECK(pending && still_pending && held_back);
    CHECK(timer_ticks != before);
}

#if defined(__riscv) && !defined(LULL_RISCV_SUPERVISOR)
#include <riscv/kernel/csr.h>

TEST(an_interrupt_that_waits_for_supervisor_mode_is_not_pending)
{
    const uintptr_t supervisor_software = 2;
    await_tick();
    const uintptr_t saved = lull_port_mask();
    CSR_SET(mideleg, supervisor_software);
    CSR_SET(mie, supervisor_software);
    CSR_SET(mip, supervisor_software);
    const bool raised = CSR_READ(mip) & CSR_READ(mie) & supervisor_software;
    const bool pending = lull_port_interrupt_pending();
    CSR_CLEAR(mip, supervisor_software);
    CSR_CLEAR(mie, supervisor_software);
    CSR_CLEAR(mideleg, supervisor_software);
    lull_port_unmask(saved);
    CHECK(raised && !pending);
}
#endif
