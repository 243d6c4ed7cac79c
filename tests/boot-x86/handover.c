/* Moves what the loader hands over to other places that the protocol allows. The command `banks`
 * checks that the banks are the rest of RAM: less those places, or else less the one module. */
#include "handover.h"

#include "command.h"
#include "console.h"
#include "report.h"

#include <hal/board.h>

#define MIB ((uint64_t)1 << 20)

extern const char image_end[];

static const struct pvh_start_info *given;

/* Kept apart from the boot code's own account. */
static struct {
    uint64_t start, size;
} pieces[8];
static size_t piece_count;

static uint64_t note(uint64_t start, uint64_t size)
{
    pieces[piece_count].start = start;
    pieces[piece_count++].size = size;
    return start;
}

static uint64_t place(uint64_t address, const void *bytes, size_t size)
{
    __builtin_memcpy(from_physical(address), bytes, size);
    return note(address, size);
}

uint32_t move_handover(uint32_t start_info)
{
    struct pvh_start_info info = *(struct pvh_start_info *)from_physical(start_info);
    const struct text line = text_of(from_physical(info.command_line));
    static const char name[] = "a module's own command line";

    /* Out of order, with one right after the kernel, where Xen puts its first. */
    const struct pvh_module modules[] = {
        {note(9 * MIB + 1, MIB), MIB, place(7 * MIB, name, sizeof name), 0},
        {note((uintptr_t)image_end - KERNEL_BASE, 5000), 5000, 0, 0},
    };
    info.module_count = 2;
    info.modules = place(6 * MIB, modules, sizeof modules);
    info.command_line = place(5 * MIB, from_physical(info.command_line), line.length + 1);
    info.regions = place(4 * MIB + sizeof info, from_physical(info.regions),
                         info.region_count * sizeof(struct pvh_region));
    return (uint32_t)place(4 * MIB, &info, sizeof info);
}

void remember_handover(uint32_t start_info)
{
    given = from_physical(start_info);
}

static uint64_t ram_above_the_kernel(void)
{
    const uint64_t floor = (uintptr_t)image_end - KERNEL_BASE;
    const struct pvh_region *regions = from_physical(given->regions);
    uint64_t total = 0;
    for (uint32_t i = 0; i < given->region_count; i++) {
        const uint64_t end = regions[i].start + regions[i].size;
        if (regions[i].type == PVH_RAM && end > floor)
            total += end - (regions[i].start > floor ? regions[i].start : floor);
    }
    return total;
}

static void check_banks(struct text arguments)
{
    (void)arguments;
    if (!piece_count && CHECK(given->module_count == 1)) {
        const struct pvh_module *module = from_physical(given->modules);
        note(module->start, module->size);
    }
    uint64_t total = 0;
    struct board_bank bank;
    for (size_t index = 0; board_memory(index, &bank); index++) {
        const uint64_t start = (uintptr_t)bank.base - PHYSICAL_MEMORY;
        for (size_t i = 0; i < piece_count; i++)
            CHECK(start >= pieces[i].start + pieces[i].size ||
                  start + bank.size <= pieces[i].start);
        total += bank.size;
    }
    for (size_t i = 0; i < piece_count; i++)
        total += pieces[i].size;
    CHECK(total == ram_above_the_kernel());
}
COMMAND("banks", NULL, check_banks);
