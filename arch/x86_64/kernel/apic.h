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

/* The rest is for several CPUs. */

#define APIC_INIT 0x500
#define APIC_START_UP 0x600 /* and the number of a page */

/* Sends one of those, or a vector. */
void apic_send(uint8_t apic_id, uint32_t what);

/* Halts for a fraction of the timer's period, if it runs, and lets no handler in. */
void apic_nap(void);

#endif
