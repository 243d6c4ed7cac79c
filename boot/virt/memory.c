/* The banks and the command line, from the device tree. */
#include "virt.h"
#include <hal/board.h>
#include <hal/kernel.h>
#include <hal/smp.h>

/* The most that Linux's boot protocol allows a tree, and so what loaders leave room for. */
enum {
    TREE_ROOM = 2 << 20
};

const char board_name[] = TARGET_NAME;
const size_t board_stack_size = MAX_CPUS > 1 ? 8192 : 5120;

/* Outside .bss, since it holds addresses in the heap and static data is scanned. */
static struct dt_machine machine __attribute__((section(".unscanned")));

static void require(enum dt_fault fault)
{
    if (fault != DT_OK)
        kernel_panic("bad device tree: %s", dt_fault_text(fault));
}

const struct dt_machine *virt_read_tree(const void *tree, uint64_t reach)
{
    require(dt_read_machine(&machine, tree, TREE_ROOM));

    uintptr_t image = (uintptr_t)image_start;
    uintptr_t image_size = (uintptr_t)image_end - image;
    if (!dt_ranges_hold(&machine.ram, image, image_size))
        kernel_panic("bad device tree: the kernel, at %p, is outside its memory", image_start);

    require(dt_ranges_remove(&machine.free, image, image_size));
    require(dt_ranges_remove(&machine.free, (uintptr_t)tree, machine.tree_size));
    require(dt_ranges_remove(&machine.free, reach, UINT64_MAX - reach));
    require(machine.free.count > 0 ? DT_OK : DT_ALL_RESERVED);
    return &machine;
}

static void never_map(uint64_t start, uint64_t size)
{
    require(dt_ranges_remove(&machine.mappable, start, size));
    require(dt_ranges_remove(&machine.free, start, size));
}

/* From the top down, since a range may vanish. */
void virt_keep_to_pages(uint64_t page_size)
{
    for (size_t i = machine.mappable.count; i-- > 0;) {
        const struct dt_range range = machine.mappable.at[i];
        const uint64_t size = range.end - range.start;
        const uint64_t head = -range.start & (page_size - 1);
        const uint64_t tail = range.end & (page_size - 1);
        if (head + tail >= size) {
            never_map(range.start, size);
        } else {
            never_map(range.start, head);
            never_map(range.end - tail, tail);
        }
    }
    if (!dt_ranges_hold(&machine.mappable, (uintptr_t)image_start,
                        (uintptr_t)image_end - (uintptr_t)image_start))
        kernel_panic("bad device tree: the kernel, at %p, is in a no-map region", image_start);
}

void *virt_take_page(uint64_t page_size)
{
    for (size_t i = 0; i < machine.free.count; i++) {
        const struct dt_range range = machine.free.at[i];
        const uint64_t gap = -range.start & (page_size - 1);
        if (range.end - range.start >= gap + page_size) {
            require(dt_ranges_remove(&machine.free, range.start, gap + page_size));
            return (void *)(uintptr_t)(range.start + gap);
        }
    }
    kernel_panic("bad device tree: it leaves no RAM for page tables");
}

bool board_memory(size_t index, struct board_bank *bank)
{
    if (index >= machine.free.count)
        return false;
    const struct dt_range *range = &machine.free.at[index];
    bank->base = (void *)(uintptr_t)range->start;
    bank->size = (size_t)(range->end - range->start);
    return true;
}

const char *board_command_line(void)
{
    return machine.bootargs;
}
