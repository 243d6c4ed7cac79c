/* In 32-bit Arm's user mode the default mask does nothing, and the CPU's controls trap. */
#include "../hidden.h"
#include "machine.h"

#ifdef OWN_MASK
uintptr_t lull_port_mask(void)
{
    return 0;
}

void lull_port_unmask(uintptr_t saved)
{
    (void)saved;
}
#endif

/* Back in supervisor mode, which alone may end the run. */
__attribute__((used)) static void conclude(void)
{
    power_off(finish());
}

static NOINLINE void in_user_mode(void)
{
    static _Alignas(16) char pool[16 << 10];
    const lull_status status = lull_init(pool, sizeof pool, NULL);
#ifdef OWN_MASK
    report(status == LULL_OK, "starts with a mask of its own");
    report(!lull_port_interrupt_pending(), "lull_port_interrupt_pending does not trap");
    const uintptr_t garbage = new_hidden();
    wipe_dead_stack();
    lull_collect();
    report(!is_alive(garbage), "collects");
#else
    report(status == LULL_CANNOT_MASK, "refuses the default mask");
#endif
}

int main(void)
{
    __asm__ volatile("    adr r0, 1f\n"
                     "    mcr p15, 0, r0, c12, c0, 0\n"
                     "    mov r0, sp\n"
                     "    cps #0x10\n"
                     "    mov sp, r0\n"
                     "    blx %0\n"
                     "    svc #0\n"
                     "    .balign 32\n"
                     "1:  b .\n"
                     "    b .\n"
                     "    b conclude"
                     :
                     : "r"(in_user_mode)
                     : "r0", "memory");
    return 1;
}
