#include "apic.h"

#include "traps.h"

/* Indexes of 32-bit words. */
enum {
    TASK_PRIORITY = 0x80 / 4,
    END_OF_INTERRUPT = 0xb0 / 4,
    SPURIOUS = 0xf0 / 4,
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
