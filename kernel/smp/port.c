/* What this kernel's port adds for several CPUs. The rest is one call each to lull_smp_join and
 * _leave, in cpus.c, and to lull_smp_answer, in placement.c. */
#include "cpu.h"
#include "freeze.h"

#include <lull/smp.h>

unsigned lull_port_cpu(void)
{
    return cpu_number();
}

/* Releasing keeps the flag from overtaking Lull's question. */
void lull_port_interrupt(unsigned cpu)
{
    __atomic_store_n(&cpus[cpu].asked, 1, __ATOMIC_RELEASE);
    board_cpu_interrupt(cpu);
}

void lull_port_relax(unsigned turns)
{
    freeze_if_asked();
    board_cpu_relax(turns);
}
