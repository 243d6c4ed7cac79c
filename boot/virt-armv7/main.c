/* From the entry code to the kernel, and out again. */
#include "../virt-arm/devices.h"
#include "../virt/virt.h"
#include <arm/kernel/mmu.h>
#include <hal/board.h>
#include <hal/cpu.h>
#include <hal/kernel.h>

/* A bank's end must be an address too. */
#define REACH (0 - MMU_SECTION_SIZE)

/* A CPU may fetch from whatever is mapped as memory, unasked, so nothing else may be. */
static void map_ram(const struct dt_machine *machine)
{
    virt_keep_to_pages(MMU_SECTION_SIZE);
    struct board_bank lowest;
    if (board_memory(0, &lowest) && (uintptr_t)lowest.base < RAM)
        kernel_panic("bad device tree: it has memory at %p, among the devices", lowest.base);
    for (size_t i = 0; i < machine->mappable.count; i++) {
        const struct dt_range range = machine->mappable.at[i];
        if (range.start < REACH)
            mmu_map_ram(range.start > RAM ? (uint32_t)range.start : RAM,
                        (range.end < REACH ? (uint32_t)range.end : REACH) - 1);
    }
}

void virt_main(const void *tree)
{
    /* QEMU passes no address to an ELF image. */
    if (tree == NULL)
        tree = (const void *)RAM;
    const struct dt_machine *machine = virt_read_tree(tree, REACH);

    mmu_map_device(GIC_DISTRIBUTOR);
    mmu_map_device(UART);
    map_ram(machine);
    mmu_map_ram((uintptr_t)tree, (uintptr_t)tree + machine->tree_size - 1);
    mmu_start();
    kernel_main();
}

#ifdef __thumb__
#define SEMIHOSTING_CALL "svc #0xab"
#else
#define SEMIHOSTING_CALL "svc #0x123456"
#endif

/* By semihosting, since PSCI cannot pass a status. With that off, the call is a thread switch. */
void board_power_off(int status)
{
    enum {
        SYS_EXIT = 0x18,
        RUN_TIME_ERROR = 0x20023,
        APPLICATION_EXIT = 0x20026
    };
    register uint32_t operation __asm__("r0") = SYS_EXIT;
    register uint32_t reason __asm__("r1") = status ? RUN_TIME_ERROR : APPLICATION_EXIT;
    __asm__ volatile(SEMIHOSTING_CALL : "+r"(operation) : "r"(reason) : "memory");
    for (;;)
        cpu_halt();
}
