#include "../alarm.h"

#include "../../../../boot/cortex-m/machine.h"
#include <cortex-m/kernel/systick.h>

void alarm_start(uint32_t ns)
{
    systick_start((uint32_t)((uint64_t)ns * machine_hz / 1000000000));
}

void alarm_stop(void)
{
    systick_start(1U << 24);
}
