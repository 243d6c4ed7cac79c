/* Lull in unprivileged code, with the default mask or with OWN_MASK. Only privileged code can
 * print. */
#include "../report.h"
#include <stdio.h>
#include <stdlib.h>

static void *pool[512];

void lull_port_log(const char *text)
{
    (void)fputs(text, stdout);
}

static void set_control(uint32_t value)
{
    __asm__ volatile("msr control, %0; isb" : : "r"(value) : "memory");
}

static void drop_privilege(void)
{
    set_control(1);
}

static void regain_privilege(void)
{
    __asm__ volatile("svc #0" : : : "memory");
}

/* picolibc's vector table has these names. */
void arm_svc_isr(void);
void arm_svc_isr(void)
{
    set_control(0);
}

static volatile bool fault_is_due;

void arm_hardfault_isr(void);
void arm_hardfault_isr(void)
{
    report(fault_is_due, "only a mask that cannot work stops the program");
    _Exit(finish());
}

#ifdef OWN_MASK
/* No interrupt is enabled. */
uintptr_t lull_port_mask(void)
{
    return 0;
}

void lull_port_unmask(uintptr_t saved)
{
    (void)saved;
}

int main(void)
{
    drop_privilege();
    const lull_status status = lull_init(pool, sizeof pool, NULL);
    void *volatile object = lull_alloc(1);
    lull_collect();
    const bool kept = object && lull_base(object);
    const bool pending = lull_port_interrupt_pending();
    regain_privilege();
    report(status == LULL_OK && kept, "a port with its own mask needs no privilege");
    report(!pending, "and may leave lull_port_interrupt_pending as it is");
    return finish();
}
#else
int main(void)
{
    drop_privilege();
    const lull_status status = lull_init(pool, sizeof pool, NULL);
    regain_privilege();
    report(status == LULL_CANNOT_MASK, "lull_init refuses unprivileged code");
    report(lull_init(pool, sizeof pool, NULL) == LULL_OK, "and then starts in privileged code");

    fault_is_due = true;
    drop_privilege();
    lull_alloc(1);
    regain_privilege();
    report(false, "an allocation stops the program once it has given up its privilege");
    return finish();
}
#endif
