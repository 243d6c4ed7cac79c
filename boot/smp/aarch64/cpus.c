/* PSCI starts and stops the CPUs, and the GIC's software interrupts pass between them. */
#include "../virt/cpus.h"

#include "../../virt-arm/devices.h"
#include "../../virt/virt.h"

#include <aarch64/kernel/sysreg.h>
#include <hal/kernel.h>

#define PRIORITIES DEVICE_REGISTER(GIC_DISTRIBUTOR + 0x400)
#define OWN_INTERFACE DEVICE_REGISTER(GIC_DISTRIBUTOR + 0x800)
#define SOFTWARE_INTERRUPT DEVICE_REGISTER(GIC_DISTRIBUTOR + 0xf00)
#define POKE_PRIORITY 0x80 /* below the timer's 0 */

#define AFFINITY 0xff00ffffff
#define PSCI_CPU_OFF 0x84000002
#define PSCI_CPU_ON 0xc4000003
#define PSCI_ALREADY_ON (-4)

/* entry.S reads this, the first part of it with the MMU off. It fits in any line of the cache. */
__attribute__((used)) _Alignas(32) struct {
    uint64_t mair, tcr, ttbr0, sctlr;
    void *stack_high;
    uint64_t number;
} virt_newcomer;

extern const char virt_cpu_entry[];

static bool psci_by_smc;
static uint8_t interfaces[MAX_CPUS]; /* a bit each, as the GIC numbers them */

unsigned cpu_number(void)
{
    uint64_t number;
    __asm__ volatile("mrs %0, tpidr_el1" : "=r"(number));
    return (unsigned)number;
}

void cpu_unmask(void)
{
    __asm__ volatile("msr daifclr, #0xf" : : : "memory");
}

static int32_t psci(uint64_t function, uint64_t cpu, const void *entry)
{
    register uint64_t x0 __asm__("x0") = function;
    register uint64_t x1 __asm__("x1") = cpu;
    register const void *x2 __asm__("x2") = entry;
    __asm__ volatile("cbz %w3, 1f; smc #0; b 2f; 1: hvc #0; 2:"
                     : "+r"(x0), "+r"(x1), "+r"(x2)
                     : "r"((uint32_t)psci_by_smc)
                     : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
                       "x15", "x16", "x17", "memory");
    return (int32_t)x0;
}

/* Each CPU has its own copy of these registers. */
static void accept_pokes(void)
{
    interfaces[cpu_number()] = (uint8_t)OWN_INTERFACE;
    PRIORITIES = POKE_PRIORITY << 8 * IRQ_POKE;
    DISTRIBUTOR_ENABLE = 1U << IRQ_POKE;
}

void virt_find_cpus(const void *blob)
{
    struct dt_tree tree;
    virt_list_cpus(&tree, blob, SYSREG_READ(mpidr_el1) & AFFINITY);
    const struct dt_bytes method =
        dt_property(&tree, dt_child(&tree, dt_root(&tree), "psci"), "method");
    psci_by_smc = dt_equals(method, "smc");
    if (board_cpu_count() > 1 && !psci_by_smc && !dt_equals(method, "hvc"))
        kernel_panic("bad device tree: it has several CPUs, but no PSCI to start them");
    accept_pokes();
}

void board_cpu_start(unsigned cpu, void *stack_high)
{
    virt_newcomer.mair = SYSREG_READ(mair_el1);
    virt_newcomer.tcr = SYSREG_READ(tcr_el1);
    virt_newcomer.ttbr0 = SYSREG_READ(ttbr0_el1);
    virt_newcomer.sctlr = SYSREG_READ(sctlr_el1);
    virt_newcomer.stack_high = stack_high;
    virt_newcomer.number = cpu;
    /* A CPU whose MMU is off reads RAM, and would miss what is only in our cache. */
    __asm__ volatile("dc cvac, %0; dsb sy" : : "r"(&virt_newcomer) : "memory");

    int32_t error;
    unsigned turns = 0;
    while ((error = psci(PSCI_CPU_ON, virt_cpu_ids[cpu], virt_cpu_entry)) == PSCI_ALREADY_ON)
        board_cpu_relax(turns++);
    if (error)
        kernel_panic("the firmware refused to start CPU %u: PSCI error %d", cpu, (int)error);
}

__attribute__((used)) void virt_cpu_main(void)
{
    accept_pokes();
    kernel_cpu_main();
}

void board_cpu_stop(void)
{
    board_timer_stop();
    SYSREG_WRITE(cntv_ctl_el0, 0);
    CPU_CONTROL = 0;
    kernel_panic("the firmware refused to stop a CPU: PSCI error %d",
                 (int)psci(PSCI_CPU_OFF, 0, NULL));
}

/* A GIC with one interface reads as zero for it, so the caller names itself another way. */
void board_cpu_interrupt(unsigned cpu)
{
    enum {
        TO_SELF = 2 << 24
    };
    const uint32_t targets = interfaces[cpu] ? (uint32_t)interfaces[cpu] << 16 : TO_SELF;
    __asm__ volatile("dsb ishst" : : : "memory"); /* lest it overtake the caller's stores */
    SOFTWARE_INTERRUPT = targets | IRQ_POKE;
}

/* A poke that is pending would end the sleep at once. */
void virt_await_timer(void)
{
    CPU_PRIORITY_MASK = POKE_PRIORITY;
    __asm__ volatile("dsb sy; wfi" : : : "memory");
    CPU_PRIORITY_MASK = EVERY_PRIORITY;
}

void board_cpu_relax(unsigned turns)
{
    __asm__ volatile("yield" : : : "memory");
    virt_relax(turns);
}
