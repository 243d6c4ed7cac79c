#include "machine.h"
#include "tree.h"

/* How the children of a node write a range. */
struct cells {
    uint32_t address;
    uint32_t size;
};

typedef enum dt_fault range_action(struct dt_ranges *set, uint64_t start, uint64_t size);

/* 0 for a value that is not one cell. */
static uint32_t read_cell(const struct dt_tree *tree, dt_node node, const char *name,
                          uint32_t if_absent)
{
    struct dt_bytes value = dt_property(tree, node, name);
    if (value.data == NULL)
        return if_absent;
    return value.size == sizeof(uint32_t) ? (uint32_t)dt_number(value.data, 1) : 0;
}

static enum dt_fault read_cells(const struct dt_tree *tree, dt_node parent, struct cells *cells)
{
    cells->address = read_cell(tree, parent, "#address-cells", 2);
    cells->size = read_cell(tree, parent, "#size-cells", 1);
    bool fit = cells->address >= 1 && cells->address <= 2 && cells->size >= 1 && cells->size <= 2;
    return fit ? DT_OK : DT_BAD_CELL_COUNT;
}

static enum dt_fault for_each_range(struct dt_bytes list, struct cells cells, range_action *action,
                                    struct dt_ranges *set)
{
    size_t address_bytes = cells.address * sizeof(uint32_t);
    size_t entry_bytes = address_bytes + cells.size * sizeof(uint32_t);
    enum dt_fault fault = DT_OK;
    for (size_t at = 0; fault == DT_OK && at < list.size; at += entry_bytes) {
        if (list.size - at < entry_bytes)
            return DT_BAD_REG;
        fault = action(set, dt_number(list.data + at, cells.address),
                       dt_number(list.data + at + address_bytes, cells.size));
    }
    return fault;
}

/* RAM of the secure world is listed too, as "disabled". */
static bool is_usable(const struct dt_tree *tree, dt_node node, const char *type)
{
    struct dt_bytes status = dt_property(tree, node, "status");
    return dt_equals(dt_property(tree, node, "device_type"), type) &&
           (status.data == NULL || dt_equals(status, "okay") || dt_equals(status, "ok"));
}

static enum dt_fault add_memory_nodes(const struct dt_tree *tree, struct dt_ranges *set)
{
    struct cells cells;
    enum dt_fault fault = read_cells(tree, dt_root(tree), &cells);
    dt_node node = dt_first_child(tree, dt_root(tree));
    for (; fault == DT_OK && node != DT_NO_NODE; node = dt_next_sibling(tree, node)) {
        if (!is_usable(tree, node, "memory"))
            continue;
        struct dt_bytes reg = dt_property(tree, node, "reg");
        fault = reg.size == 0 ? DT_BAD_REG : for_each_range(reg, cells, dt_ranges_add, set);
    }
    return fault == DT_OK && set->count == 0 ? DT_NO_MEMORY : fault;
}

/* A child with a size and no reg asks the kernel to pick a place for a driver, so nothing is there
 * yet. Any doubt goes the other way: only a plain "disabled" cancels a reservation. */
static enum dt_fault remove_reserved_node(const struct dt_tree *tree, dt_node node,
                                          struct cells cells, struct dt_machine *machine)
{
    if (dt_equals(dt_property(tree, node, "status"), "disabled"))
        return DT_OK;
    struct dt_bytes reg = dt_property(tree, node, "reg");
    if (reg.size == 0)
        return dt_property(tree, node, "size").size > 0 ? DT_OK : DT_BAD_REG;
    enum dt_fault fault = for_each_range(reg, cells, dt_ranges_remove, &machine->free);
    if (fault == DT_OK && dt_property(tree, node, "no-map").data != NULL)
        fault = for_each_range(reg, cells, dt_ranges_remove, &machine->mappable);
    return fault;
}

static enum dt_fault remove_reserved_children(const struct dt_tree *tree, dt_node parent,
                                              struct dt_machine *machine)
{
    if (dt_property(tree, parent, "ranges").size > 0)
        return DT_TRANSLATED_RESERVATIONS;
    struct cells cells;
    enum dt_fault fault = read_cells(tree, parent, &cells);
    dt_node node = dt_first_child(tree, parent);
    for (; fault == DT_OK && node != DT_NO_NODE; node = dt_next_sibling(tree, node))
        fault = remove_reserved_node(tree, node, cells, machine);
    return fault;
}

static enum dt_fault remove_reserved(const struct dt_tree *tree, struct dt_machine *machine)
{
    enum dt_fault fault =
        for_each_range(tree->reservations, (struct cells){2, 2}, dt_ranges_remove, &machine->free);
    dt_node node = dt_first_child(tree, dt_root(tree));
    for (; fault == DT_OK && node != DT_NO_NODE; node = dt_next_sibling(tree, node))
        if (dt_is_named(tree, node, "reserved-memory"))
            fault = remove_reserved_children(tree, node, machine);
    return fault;
}

static bool read_number(struct dt_bytes value, uint64_t *number)
{
    const bool fits = value.size == 4 || value.size == 8;
    *number = fits ? dt_number(value.data, value.size / 4) : 0;
    return fits;
}

/* A loader lists it with no reservation. */
static enum dt_fault remove_initrd(const struct dt_tree *tree, struct dt_ranges *free)
{
    dt_node chosen = dt_child(tree, dt_root(tree), "chosen");
    struct dt_bytes from = dt_property(tree, chosen, "linux,initrd-start");
    struct dt_bytes to = dt_property(tree, chosen, "linux,initrd-end");
    if (from.data == NULL && to.data == NULL)
        return DT_OK;
    uint64_t start;
    uint64_t end;
    if (!read_number(from, &start) || !read_number(to, &end) || end < start)
        return DT_BAD_INITRD;
    return dt_ranges_remove(free, start, end - start);
}

static enum dt_fault read_memory(const struct dt_tree *tree, struct dt_machine *machine)
{
    machine->ram.count = 0;
    enum dt_fault fault = add_memory_nodes(tree, &machine->ram);
    if (fault != DT_OK)
        return fault;
    machine->free = machine->ram;
    machine->mappable = machine->ram;
    fault = remove_reserved(tree, machine);
    if (fault == DT_OK)
        fault = remove_initrd(tree, &machine->free);
    return fault == DT_OK && machine->free.count == 0 ? DT_ALL_RESERVED : fault;
}

static enum dt_fault read_bootargs(const struct dt_tree *tree, const char **bootargs)
{
    struct dt_bytes value = dt_property(tree, dt_child(tree, dt_root(tree), "chosen"), "bootargs");
    *bootargs = value.size > 0 ? (const char *)value.data : "";
    return value.size > 0 && value.data[value.size - 1] != '\0' ? DT_BAD_STRING : DT_OK;
}

/* A CPU's own node comes before /cpus. The CPUs share one timebase, so the first speaks for all. */
static enum dt_fault read_timebase(const struct dt_tree *tree, uint32_t *hz)
{
    dt_node cpus = dt_child(tree, dt_root(tree), "cpus");
    dt_node cpu = dt_first_child(tree, cpus);
    while (cpu != DT_NO_NODE && !is_usable(tree, cpu, "cpu"))
        cpu = dt_next_sibling(tree, cpu);
    struct dt_bytes value = dt_property(tree, cpu, "timebase-frequency");
    if (value.data == NULL)
        value = dt_property(tree, cpus, "timebase-frequency");
    uint64_t number;
    read_number(value, &number);
    *hz = (uint32_t)number;
    return value.data != NULL && (number == 0 || number > UINT32_MAX) ? DT_BAD_TIMEBASE : DT_OK;
}

enum dt_fault dt_read_machine(struct dt_machine *machine, const void *blob, size_t room)
{
    struct dt_tree tree;
    enum dt_fault fault = dt_open(&tree, blob, room);
    if (fault != DT_OK)
        return fault;
    machine->tree_size = tree.whole.size;
    fault = read_memory(&tree, machine);
    if (fault == DT_OK)
        fault = read_bootargs(&tree, &machine->bootargs);
    if (fault == DT_OK)
        fault = read_timebase(&tree, &machine->timebase_hz);
    return fault;
}
