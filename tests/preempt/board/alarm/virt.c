#include "../alarm.h"

#include "../../../../boot/virt/virt.h"

void alarm_start(uint32_t ns)
{
    /* Volatile, since a division by libgcc takes a varying time, and so must come first. */
    const volatile uint64_t counts = (uint64_t)ns * timer_hz() / 1000000000;
    timer_set_deadline(timer_now() + counts);
}

/* The board has set the next tick already, a whole period away. */
void alarm_stop(void)
{
}
