/* The self-test as firmware with the default port, in the least RAM that it takes. SysTick's
 * handler counts the ticks. */
#include <lull/port.h>
#include <lull/selftest.h>
#include <stdio.h>

#define SYSTICK ((volatile uint32_t *)0xE000E010)

enum {
    CONTROL,
    RELOAD,
    CURRENT,
    COUNT_AND_INTERRUPT = 7,
    PERIOD = 16000
};

static void *pool[LULL_SELFTEST_MIN_SIZE / sizeof(void *)];
static volatile uint32_t ticks;

/* picolibc's vector table has this name. */
void arm_systick_isr(void);
void arm_systick_isr(void)
{
    ticks++;
}

void lull_port_log(const char *text)
{
    (void)fputs(text, stdout);
}

int main(void)
{
    static const struct lull_selftest_hooks hooks = {.ticks = &ticks};
    SYSTICK[RELOAD] = PERIOD;
    SYSTICK[CURRENT] = 0;
    SYSTICK[CONTROL] = COUNT_AND_INTERRUPT;
    return lull_selftest(pool, sizeof pool, &hooks) != LULL_OK;
}
