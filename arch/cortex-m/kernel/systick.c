#include "systick.h"
#include "system.h"
#include <hal/kernel.h>

#define SYST_CSR REGISTER(0xe000e010)
#define SYST_RVR REGISTER(0xe000e014)
#define SYST_CVR REGISTER(0xe000e018)

enum {
    ENABLE = 1,
    INTERRUPT = 2,
    CPU_CLOCK = 4
};

void systick_start(uint32_t cycles)
{
    if (cycles < 2 || cycles > 1U << 24)
        kernel_panic("SysTick cannot count a period of %lu cycles", (unsigned long)cycles);
    SYST_CSR = CPU_CLOCK;
    SYST_RVR = cycles - 1;
    SYST_CVR = 0;
    SYST_CSR = CPU_CLOCK | INTERRUPT | ENABLE;
}

/* The tick falls due as the counter reaches zero, one cycle before it reloads. */
uint32_t systick_elapsed(void)
{
    const uint32_t left = SYST_CVR;

    return left == 0 ? 0 : SYST_RVR + 1 - left;
}
