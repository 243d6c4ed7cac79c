#include "pvh.h"

#include "../pc/memory_map.h"
#include "../pc/pc.h"
#include "../smp/pc/cpus.h"

#include <hal/kernel.h>

#define MOST_MODULES 64

/* The loader may put these anywhere in what its map calls free RAM. */
enum {
    START_INFO,
    MEMORY_MAP,
    COMMAND_LINE,
    MODULE_LIST,
    FIRST_MODULE /* then each module, and its command line */
};

extern const char image_end[];

static const struct pvh_start_info *info;

static struct region read_region(size_t index)
{
    const struct pvh_region *region = (struct pvh_region *)from_physical(info->regions) + index;
    return (struct region){region->start, region->size, region->type == PVH_RAM};
}

static struct region table_at(uint64_t start, uint64_t size, const char *what)
{
    if (size && !is_mapped(start, size))
        kernel_panic("damaged boot information: the %s is out of reach", what);
    return (struct region){start, size, false};
}

static struct region line_at(uint64_t start)
{
    struct region line = {start, 0, false};
    if (start) {
        do
            line = table_at(start, line.size + 1, "command line");
        while (*(const char *)from_physical(start + line.size - 1));
    }
    return line;
}

static struct region module_at(size_t index, bool its_line)
{
    const struct pvh_module *module = (struct pvh_module *)from_physical(info->modules) + index;
    if (module->size > UINT64_MAX - module->start)
        kernel_panic("damaged boot information: module %zu wraps round the address space", index);
    return its_line ? line_at(module->command_line)
                    : (struct region){module->start, module->size, false};
}

/* Panics at one that is damaged. */
static struct region read_occupied(size_t index)
{
    switch (index) {
    case START_INFO:
        return (struct region){(uintptr_t)info - PHYSICAL_MEMORY, sizeof(*info), false};
    case MEMORY_MAP:
        return table_at(info->regions, info->region_count * sizeof(struct pvh_region),
                        "memory map");
    case COMMAND_LINE:
        return line_at(info->command_line);
    case MODULE_LIST:
        return table_at(info->modules, info->module_count * sizeof(struct pvh_module),
                        "list of modules");
    default:
        return module_at((index - FIRST_MODULE) / 2, (index - FIRST_MODULE) % 2);
    }
}

static struct memory_map map = {
    .region = read_region,
    .occupied = read_occupied,
    .ceiling = (uint64_t)MAPPED_GIB << 30,
    .mapped_at = PHYSICAL_MEMORY,
};

/* Only assembly calls this, which link-time optimisation does not see. */
__attribute__((used)) void pvh_main(uint32_t start_info)
{
    serial_start();
    info = from_physical(start_info);
    if (info->magic != PVH_MAGIC)
        kernel_panic("damaged boot information: its magic number is %x", info->magic);
    if (!info->version || !info->regions)
        kernel_panic("damaged boot information: it has no memory map");
    if (info->module_count > MOST_MODULES)
        kernel_panic("damaged boot information: it has %u modules, not 0 to %d", info->module_count,
                     MOST_MODULES);

    map.floor = (uintptr_t)image_end - KERNEL_BASE;
    map.count = info->region_count;
    map.occupied_count = FIRST_MODULE + 2 * (size_t)info->module_count;
    memory_map_check(&map);
#ifdef LULL_SMP
    pc_find_cpus(info->acpi_root, &map);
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
