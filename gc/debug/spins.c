/* Reports a wait for another CPU that does not end, with what each CPU holds. */
#include "../base/print.h"
#include "../sync/sync.h"

#ifdef LULL_SMP

enum {
    TURNS_BETWEEN_LOOKS = 256,
    LONGEST_SPIN_ORDER = 12,      /* of milliseconds */
    MOST_UNTIMED_TURNS = 1U << 26 /* where the port has no clock */
};

/* A waiter may be preempted or migrate, so only looks that follow one another are of one spin. */
struct spin {
    uint64_t since;
    unsigned first_turn;
    unsigned next_turn;
    unsigned progress;
    bool reported;
};

static const char *const awaited_names[AWAITABLES] = {
    [AWAITS_LOCK] = "Lull's lock",
    [AWAITS_MASK] = "Lull's mask",
    [AWAITS_TILE] = "the lock of a part of the heap",
    [AWAITS_MARKER] = "a CPU to stop marking",
    [AWAITS_ANSWER] = "a CPU to call lull_smp_answer",
    [AWAITS_RESUMPTION] = "the end of a pause"};

static bool has_spun_too_long(enum awaited awaited, unsigned turns)
{
    static struct spin spins[LULL_MAX_CPUS + 1][AWAITABLES];
    struct spin *spin = &spins[min_of(lull_port_cpu(), LULL_MAX_CPUS)][awaited];
    const unsigned progress =
        awaited == AWAITS_LOCK ? ACQUIRE(lull_smp.acquisitions) : lull_smp.handshake;
    const uint32_t khz = lull_port_clock_khz();
    const uint64_t now = lull_port_clock();
    if (turns != spin->next_turn || turns == TURNS_BETWEEN_LOOKS || progress != spin->progress) {
        spin->since = now;
        spin->first_turn = turns;
        spin->progress = progress;
        spin->reported = false;
    }
    spin->next_turn = turns + TURNS_BETWEEN_LOOKS;
    bool is_due = !spin->reported && (khz ? (now - spin->since) >> LONGEST_SPIN_ORDER >= khz
                                          : turns - spin->first_turn >= MOST_UNTIMED_TURNS);
    spin->reported |= is_due;
    return is_due;
}

/* The other CPUs are not stopped, so each line is only what was true at some moment. */
READS_ANYTHING static void log_holdings(const struct cpu *cpu)
{
    const size_t number = (size_t)(cpu - first_cpu());
    if (cpu->marking)
        lull_log("lull:   CPU %zu is marking\n", number);
    else if (cpu->lock_site)
        lull_log("lull:   CPU %zu %s Lull's lock, in the code at %p, with the heap thread %p\n",
                 number, cpu->locked ? "has" : "wants", cpu->lock_site, (void *)cpu->current);
    if (lull_smp_mask_owner() == number + 1)
        lull_log("lull:   CPU %zu has Lull's mask\n", number);
    if (handshake_is_pending(cpu) && !cpu->locked)
        lull_log("lull:   CPU %zu has not answered lull_port_interrupt\n", number);
}

void lull_debug_spin(enum awaited awaited, unsigned turns)
{
    if (!turns || turns % TURNS_BETWEEN_LOOKS || !is_started())
        return;
    word saved = mask_local();
    if (has_spun_too_long(awaited, turns)) {
        lull_log("lull: CPU %zu has waited too long for %s\n", (size_t)lull_port_cpu(),
                 awaited_names[awaited]);
        for (const struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu))
            log_holdings(cpu);
        lull_log("lull:   under a spin lock, make only the calls that never wait\n");
    }
    unmask_local(saved);
}

#endif
