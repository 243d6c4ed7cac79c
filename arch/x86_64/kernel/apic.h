/* The local APIC and its timer. */
#ifndef X86_64_APIC_H
#define X86_64_APIC_H

#include <stdint.h>

/* `physical_memory` is where physical address 0 is mapped. */
void apic_start(uintptr_t physical_memory);

/* Counts down from `period`, again and again, and raises VECTOR_TIMER at each 0. */
void apic_set_timer(uint32_t period);
uint32_t apic_timer_remaining(void);

void apic_end_interrupt(void);

#endif
