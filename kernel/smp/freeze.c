/* A panic stops the other CPUs, so that its message and its dump are the last word. */
#include "freeze.h"

#include "../cpus.h"
#include "cpu.h"

#include <hal/board.h>

/* A CPU that has masked its interrupts may never hear. */
#define MOST_MILLISECONDS_TO_WAIT 1000

static unsigned panicked; /* a CPU's number plus one, or 0 */

void freeze_if_asked(void)
{
    if (__atomic_load_n(&panicked, __ATOMIC_RELAXED) && !others_are_frozen()) {
        lull_port_mask();
        power_down();
    }
}

bool others_are_frozen(void)
{
    return __atomic_load_n(&panicked, __ATOMIC_RELAXED) == cpu_number() + 1;
}

static bool another_has_power(void)
{
    for (unsigned number = 0; number < MAX_CPUS; number++)
        if (cpu_is_running(number) && number != cpu_number())
            return true;
    return false;
}

void cpus_freeze_others(void)
{
    if (!another_has_power() || others_are_frozen())
        return;
    unsigned nobody = 0;
    if (!__atomic_compare_exchange_n(&panicked, &nobody, cpu_number() + 1, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
        power_down();
    for (unsigned number = 0; number < MAX_CPUS; number++)
        if (cpu_is_running(number) && number != cpu_number())
            board_cpu_interrupt(number);
    const uint64_t end = board_clock() + (uint64_t)MOST_MILLISECONDS_TO_WAIT * board_clock_khz();
    for (unsigned turns = 0; another_has_power() && board_clock() < end; turns++)
        board_cpu_relax(turns);
}
