#include "../alarm.h"

#include <x86_64/kernel/apic.h>

/* QEMU's counts nanoseconds. */
void alarm_start(uint32_t ns)
{
    apic_set_timer(ns);
}

void alarm_stop(void)
{
    apic_set_timer(0);
}
