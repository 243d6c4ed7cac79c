/* From the entry code to the kernel, and out again. */
#include "../virt-arm/devices.h"
#include "../virt/virt.h"
#include <aarch64/kernel/mmu.h>
#include <aarch64/kernel/sysreg.h>
#include <hal/board.h>
#include <hal/cpu.h>
#include <hal/kernel.h>

enum {
    PMCR_ENABLE = 1 << 0,
    PMCR_64_BIT_CYCLES = 1 << 6
};
#define PMCNTEN_CYCLES (1U << 31)

static void start_cycle_counter(void)
{
    SYSREG_WRITE(pmccfiltr_el0, 0);
    SYSREG_WRITE(pmcr_el0, PMCR_ENABLE | PMCR_64_BIT_CYCLES);
    SYSREG_WRITE(pmcntenset_el0, PMCNTEN_CYCLES);
}

static void *take_page(void)
{
    return virt_take_page(MMU_PAGE_SIZE);
}

/* A CPU may fetch from whatever is mapped as memory, unasked, so nothing else may be. */
static void map_ram(const struct dt_machine *machine)
{
    virt_keep_to_pages(MMU_PAGE_SIZE);
    struct board_bank lowest;
    if (board_memory(0, &lowest) && (uintptr_t)lowest.base < RAM)
        kernel_panic("bad device tree: it has memory at %p, among the devices", lowest.base);
    for (size_t i = 0; i < machine->mappable.count; i++) {
        const struct dt_range range = machine->mappable.at[i];
        mmu_map_ram(range.start > RAM ? range.start : RAM,
                    range.end < MMU_REACH ? range.end : MMU_REACH, take_page);
    }
}

void virt_main(const void *tree)
{
    if (SYSREG_READ(CurrentEL) >> 2 != 1)
        kernel_panic("started at EL3, but needs EL1 or EL2");

    /* QEMU passes no address to an ELF image. */
    if (tree == NULL)
        tree = (const void *)RAM;
    const struct dt_machine *machine = virt_read_tree(tree, MMU_REACH);

    mmu_map_device(GIC_DISTRIBUTOR);
    mmu_map_device(UART);
    map_ram(machine);
    mmu_map_ram((uintptr_t)tree, (uintptr_t)tree + machine->tree_size, take_page);
    mmu_start();

#ifdef LULL_SMP
    virt_find_cpus(tree);
#endif
    start_cycle_counter();
    kernel_main();
}

/* By semihosting, since PSCI cannot pass a status. */
void board_power_off(int status)
{
    enum {
        SYS_EXIT = 0x18,
        APPLICATION_EXIT = 0x20026
    };

    /* With semihosting off the call faults, and the fault report ends here again. */
    static volatile bool tried;
    if (!tried) {
        tried = true;
        const uint64_t arguments[] = {APPLICATION_EXIT, status != 0};
        register uint64_t operation __asm__("x0") = SYS_EXIT;
        register const uint64_t *block __asm__("x1") = arguments;
        __asm__ volatile("hlt #0xf000" : "+r"(operation) : "r"(block) : "memory");
    }
    for (;;)
        cpu_halt();
}
