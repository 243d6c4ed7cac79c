/* What must hold for any input. The sanitizers watch the bounds, and libfdt gives a second opinion
 * on what is reserved. */
#include "fuzz.h"
#include <assert.h>
#include <devicetree/machine.h>
#include <libfdt.h>
#include <stdlib.h>

static void check_shape(const struct dt_ranges *set)
{
    assert(set->count > 0 && set->count <= DT_MAX_RANGES);
    for (size_t i = 0; i < set->count; i++)
        assert(set->at[i].start < set->at[i].end &&
               (i == 0 || set->at[i - 1].end < set->at[i].start));
}

static void check_not_free(const struct dt_ranges *set, uint64_t start, uint64_t size)
{
    for (size_t i = 0; i < set->count; i++)
        assert(size == 0 || set->at[i].end <= start || set->at[i].start >= start + size);
}

static uint64_t number(const fdt32_t *cells, int count)
{
    return count == 1 ? fdt32_ld(cells) : fdt64_ld((const fdt64_t *)cells);
}

static void check_reserved_node(const void *tree, int parent, int node, const struct dt_ranges *set)
{
    int size = 0;
    const char *status = fdt_getprop(tree, node, "status", &size);
    if (size == sizeof "disabled" && memcmp(status, "disabled", sizeof "disabled") == 0)
        return;
    int address_cells = fdt_address_cells(tree, parent);
    int size_cells = fdt_size_cells(tree, parent);
    const fdt32_t *reg = fdt_getprop(tree, node, "reg", &size);
    for (int at = 0; at < size / 4; at += address_cells + size_cells)
        check_not_free(set, number(reg + at, address_cells),
                       number(reg + at + address_cells, size_cells));
}

static void check_reservations(const void *tree, const struct dt_ranges *set)
{
    for (int i = 0; i < fdt_num_mem_rsv(tree); i++) {
        uint64_t start = 0;
        uint64_t size = 0;
        fdt_get_mem_rsv(tree, i, &start, &size);
        check_not_free(set, start, size);
    }
    int parent = fdt_subnode_offset(tree, 0, "reserved-memory");
    if (parent < 0)
        return;
    for (int node = fdt_first_subnode(tree, parent); node >= 0; node = fdt_next_subnode(tree, node))
        check_reserved_node(tree, parent, node, set);
}

static void check_machine(const struct dt_machine *machine, const char *tree, size_t size)
{
    check_shape(&machine->ram);
    check_shape(&machine->free);
    for (size_t i = 0; i < machine->free.count; i++) {
        struct dt_range range = machine->free.at[i];
        assert(dt_ranges_hold(&machine->ram, range.start, range.end - range.start));
        assert(dt_ranges_hold(&machine->mappable, range.start, range.end - range.start));
    }
    assert(machine->tree_size <= size && strlen(machine->bootargs) < size);
    assert(fdt_check_header(tree) == 0);
    check_reservations(tree, &machine->free);
}

enum dt_fault fuzz_one(const uint8_t *data, size_t size)
{
    char *tree = malloc(size); /* aligned for libfdt, and with nothing after it */
    memcpy(tree, data, size);
    struct dt_machine machine;
    enum dt_fault fault = dt_read_machine(&machine, tree, size);
    if (fault == DT_OK)
        check_machine(&machine, tree, size);
    free(tree);
    return fault;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one(data, size);
    return 0;
}
