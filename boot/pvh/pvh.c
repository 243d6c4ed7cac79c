#include "pvh.h"

#include "../pc/memory_map.h"
#include "../pc/pc.h"
#include "../smp/pc/cpus.h"

#include <hal/kernel.h>

extern const char image_end[];

static const struct pvh_start_info *info;

static struct region read_region(size_t index)
{
    const struct pvh_region *region = (struct pvh_region *)from_physical(info->regions) + index;
    return (struct region){region->start, region->size, region->type == PVH_RAM};
}

static struct memory_map map = {
    .region = read_region,
    .ceiling = (uint64_t)MAPPED_GIB << 30,
    .mapped_at = PHYSICAL_MEMORY,
};

/* The loader leaves its tables below the image, and all of that memory stays out of the heap. */
static void check_below_image(uint64_t address, const char *what)
{
    if (address >= map.floor)
        kernel_panic("damaged boot information: the %s is not below the kernel", what);
}

/* Only assembly calls this, which link-time optimisation does not see. */
__attribute__((used)) void pvh_main(uint32_t start_info)
{
    serial_start();
    map.floor = (uintptr_t)image_end - KERNEL_BASE;
    check_below_image(start_info, "start info");
    info = from_physical(start_info);
    if (info->magic != PVH_MAGIC)
        kernel_panic("damaged boot information: its magic number is %x", info->magic);
    if (!info->version || !info->regions)
        kernel_panic("damaged boot information: it has no memory map");
    check_below_image(info->regions, "memory map");
    check_below_image(info->command_line, "command line");

    map.count = info->region_count;
    memory_map_check(&map);
#ifdef LULL_SMP
    pc_find_cpus(info);
#endif
    pc_run_kernel(PHYSICAL_MEMORY);
}

bool board_memory(size_t index, struct board_bank *bank)
{
    return memory_map_bank(&map, index, bank);
}

const char *board_command_line(void)
{
    return info->command_line ? from_physical(info->command_line) : "";
}
