#include "apic.h"

#include "traps.h"

#include <hal/smp.h>
#include <lull/port.h>

/* Indexes of 32-bit words. */
enum {
    TASK_PRIORITY = 0x80 / 4,
    END_OF_INTERRUPT = 0xb0 / 4,
    SPURIOUS = 0xf0 / 4,
    REQUESTS_32_TO_63 = 0x210 / 4,
    COMMAND = 0x300 / 4,
    DESTINATION = 0x310 / 4,
    TIMER_VECTOR = 0x320 / 4,
    LEGACY_PIN = 0x350 / 4,
    TIMER_INITIAL = 0x380 / 4,
    TIMER_CURRENT = 0x390 / 4,
    TIMER_DIVIDER = 0x3e0 / 4
};

#define APIC_BASE_MSR 0x1b
#define ENABLED 0x100
#define MASKED 0x10000
#define PERIODIC 0x20000
#define DIVIDE_BY_1 0xb

static volatile uint32_t *registers;

void apic_start(uintptr_t physical_memory)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(APIC_BASE_MSR));
    registers = (uint32_t *)(physical_memory + ((uintptr_t)high << 32 | (low & ~0xfffU)));
    registers[SPURIOUS] = ENABLED | VECTOR_SPURIOUS;
    registers[TASK_PRIORITY] = 0;
    registers[LEGACY_PIN] = MASKED;
    registers[TIMER_DIVIDER] = DIVIDE_BY_1;
    registers[TIMER_VECTOR] = PERIODIC | VECTOR_TIMER;
    apic_set_timer(0);
}

void apic_set_timer(uint32_t period)
{
    registers[TIMER_INITIAL] = period;
}

uint32_t apic_timer_remaining(void)
{
    return registers[TIMER_CURRENT];
}

void apic_end_interrupt(void)
{
    registers[END_OF_INTERRUPT] = 0;
}

_Static_assert(VECTOR_TIMER >= 32 && VECTOR_COUNT <= 64, "one word has the kernel's requests");

/* Under UEFI, Lull runs before the APIC is ours. */
bool lull_port_interrupt_pending(void)
{
    return registers && registers[REQUESTS_32_TO_63];
}

#ifdef LULL_SMP
#define SENDING 0x1000
#define ASSERT 0x4000
#define TO_SELF 0x40000
#define NAPS_PER_TICK 10

/* With interrupts masked. The APIC is uncached, so this cannot overtake earlier stores. */
static void command(uint32_t destination, uint32_t what)
{
    while (registers[COMMAND] & SENDING) {
    }
    registers[DESTINATION] = destination << 24;
    registers[COMMAND] = ASSERT | what;
}

void apic_send(uint8_t apic_id, uint32_t what)
{
    const uintptr_t saved = lull_port_mask();
    command(apic_id, what);
    lull_port_unmask(saved);
}

/* Only an interrupt ends a halt, so the task priority masks the others. Borrowing the timer starts
 * its period afresh; the counts lost that way add up to ticks, which we send ourselves. */
void apic_nap(void)
{
    static uint32_t lost[MAX_CPUS];
    const uintptr_t saved = lull_port_mask();
    const uint32_t period = registers[TIMER_INITIAL];
    if (period) {
        uint32_t *own = &lost[cpu_number()];
        *own += period - apic_timer_remaining() + period / NAPS_PER_TICK;
        registers[TASK_PRIORITY] = VECTOR_TIMER;
        registers[TIMER_VECTOR] = PERIODIC | VECTOR_NAP;
        apic_set_timer(period / NAPS_PER_TICK);
        __asm__ volatile("sti; hlt; cli" : : : "memory");
        apic_set_timer(period);
        registers[TIMER_VECTOR] = PERIODIC | VECTOR_TIMER;
        registers[TASK_PRIORITY] = 0;
        if (*own >= period) {
            *own %= period;
            command(0, TO_SELF | VECTOR_TIMER);
        }
    }
    lull_port_unmask(saved);
}
#endif
