/* A softfp program on a Cortex-M4F, linked with a soft-float library. */
#include "../hidden.h"
#include <stdio.h>

#define CPACR (*(volatile uint32_t *)0xe000ed88)
#define CPACR_UNIT_ON (0xfU << 20)
#define FPCCR (*(volatile uint32_t *)0xe000ef34)
#define FPCCR_ASPEN (1U << 31)
#define CONTROL_FPCA 4U

void lull_port_log(const char *text)
{
    (void)fputs(text, stdout);
}

static uint32_t control(void)
{
    uint32_t value;
    __asm__ volatile("mrs %0, control" : "=r"(value));
    return value;
}

static void end_float_context(void)
{
    __asm__ volatile("dsb; msr control, %0; isb" : : "r"(control() & ~CONTROL_FPCA) : "memory");
}

/* Nothing else here uses s16-s31, so they need not be given back. */
static NOINLINE void hold(unsigned index, uintptr_t hidden)
{
    __asm__ volatile("mvn %0, %0\n"
                     ".irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
                     "    cmp %1, #\\n\n"
                     "    it eq\n"
                     "    vmoveq s\\n, %0\n"
                     ".endr\n"
                     "mov %0, #0"
                     : "+&r"(hidden)
                     : "r"(index)
                     : "cc");
}

static bool each_keeps_an_object(void)
{
    bool all = true;
    for (unsigned index = 16; index < 32; index++)
        all &= alone_keeps_object(hold, index, lull_collect);
    return all;
}

int main(void)
{
    static void *pool[512];
    report(lull_init(pool, sizeof pool, NULL) == LULL_OK, "starts");
    report(each_keeps_an_object(), "each of s16 to s31 keeps an object");

    end_float_context();
    lull_collect();
    report(!(control() & CONTROL_FPCA), "a thread with no floating-point context is given none");

    FPCCR &= ~FPCCR_ASPEN;
    end_float_context();
    report(each_keeps_an_object() && !(control() & CONTROL_FPCA),
           "they keep objects too where the CPU does not track their use");

    CPACR &= ~CPACR_UNIT_ON;
    end_float_context();
    const uintptr_t garbage = new_hidden();
    wipe_dead_stack();
    lull_collect();
    const bool collected = !is_alive(garbage);
    CPACR |= CPACR_UNIT_ON;
    end_float_context();
    report(collected, "a collection does not fault with the unit off");
    return finish();
}
