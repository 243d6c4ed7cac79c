/* The requesting side of a handshake. plan/parallel/world.c has what a CPU does to acknowledge. */
#include "sync.h"

#ifdef LULL_SMP

static void interrupt_pending_cpus(void)
{
    const struct cpu *self = this_cpu();
    for (const struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        if (cpu != self && handshake_is_pending(cpu))
            lull_port_interrupt((unsigned)(cpu - first_cpu()));
    }
}

unsigned lull_handshake_request(void)
{
    ASSERT_LOCKED();
    unsigned handshake = ++lull_smp.handshake; /* no earlier store passes this */
    lull_smp.polls = 0;
    interrupt_pending_cpus();
    return handshake;
}

/* The thread that was to acknowledge for a CPU may have been preempted first, and have migrated.
 * The intervals double, so that a CPU that is merely slow is not buried in interrupts. */
static void remind(void)
{
    enum {
        FIRST_INTERVAL = 256,
        LONGEST_INTERVAL = 1 << 16
    };
    size_t polls = ++lull_smp.polls;
    if (polls >= FIRST_INTERVAL && (is_power_of_two(polls) || !(polls % LONGEST_INTERVAL)))
        interrupt_pending_cpus();
}

/* The holder of the lock is in no handler and has seen every request, so it acknowledges at once.
 */
bool lull_handshake_is_acknowledged(unsigned handshake)
{
    ASSERT_LOCKED();
    this_cpu()->acknowledged = lull_smp.handshake;
    for (const struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        if (cpu->joined && (int)(cpu->acknowledged - handshake) < 0) {
            remind();
            return false;
        }
    }
    return true;
}

#endif
