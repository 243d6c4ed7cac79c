/* What the settings ask of a program on the MPS2 board. */
#include "rig.h"
#include <lull/port.h>
#include <stdio.h>

#define TIMER(offset) (*(volatile uint32_t *)(0x40000000 + (offset)))

void *volatile traced_task;

void board_start(void)
{
    TIMER(8) = UINT32_MAX;
    TIMER(0) = 1;
}

uint64_t lull_port_clock(void)
{
    return ~TIMER(4);
}

/* As comments, since the self-test prints a plan of its own. */
void lull_port_log(const char *text)
{
    static char last = '\n';
    for (; *text; last = *text++)
        printf(last == '\n' ? "# %c" : "%c", *text);
}
