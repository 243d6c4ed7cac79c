/* Defaults for code in ring 0. */
#include <lull/cpu.h>
#include <lull/port.h>

#define INTERRUPT_FLAG 0x200

/* Stepping over the red zone keeps this right for code that was compiled with one. */
__attribute__((weak)) uintptr_t lull_default_mask(void)
{
    uintptr_t flags;
    __asm__ volatile("lea -128(%%rsp), %%rsp; pushfq; pop %0; lea 128(%%rsp), %%rsp; cli"
                     : "=r"(flags)
                     :
                     : "memory");
    return flags & INTERRUPT_FLAG;
}

uintptr_t lull_port_mask(void) __attribute__((weak, alias("lull_default_mask")));

__attribute__((weak)) void lull_port_unmask(uintptr_t saved)
{
    if (saved)
        __asm__ volatile("sti" : : : "memory");
}

/* The CPU does not know. A kernel whose handlers call Lull must define this. */
__attribute__((weak)) bool lull_port_in_handler(void)
{
    return false;
}

/* Only the interrupt controller knows, and only the kernel knows where that is. */
__attribute__((weak)) bool lull_port_interrupt_pending(void)
{
    return false;
}

#ifdef _WIN32
/* Clang calls this to grow a Windows stack page by page. Firmware's is all there. */
void lull_probe_stack(void) __asm__("__chkstk");
__attribute__((weak, naked)) void lull_probe_stack(void)
{
    __asm__("ret");
}
#endif
