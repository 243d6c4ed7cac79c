/* Each test edits a fresh copy of sample.dts, with libfdt or byte by byte, and reads it. */
#include "../support/tap.h"
#include "sample.h"
#include <devicetree/machine.h>
#include <libfdt.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static _Alignas(8) char tree[SAMPLE_ROOM];
static struct dt_machine machine;
static char bootargs[64];
static bool fault_was_seen[DT_FAULT_COUNT];

/* Reads a copy at an odd address with nothing after it, so that the sanitizers see any slip. */
static enum dt_fault read_within(size_t room)
{
    char *copy = malloc(room + 1);
    memcpy(copy + 1, tree, room);
    enum dt_fault fault = dt_read_machine(&machine, copy + 1, room);
    (void)snprintf(bootargs, sizeof bootargs, "%s", fault == DT_OK ? machine.bootargs : "");
    free(copy);
    fault_was_seen[fault] = true;
    return fault;
}

static void start_afresh(void)
{
    sample_load(tree);
    CHECK(fdt_open_into(tree, tree, SAMPLE_ROOM) == 0);
}

static bool gives(enum dt_fault expected)
{
    enum dt_fault fault = read_within(SAMPLE_ROOM);
    if (fault != expected)
        printf("# got: %s\n", dt_fault_text(fault));
    start_afresh();
    return fault == expected;
}

/* Makes an edit, checks what the reader then says, and undoes the edit. */
#define AFTER(edit, fault) CHECK(((void)(edit), gives(fault)))

static int node(const char *path)
{
    int offset = fdt_path_offset(tree, path);
    CHECK(offset >= 0);
    return offset;
}

static void set_bytes(const char *path, const char *name, const void *value, size_t size)
{
    CHECK(fdt_setprop(tree, node(path), name, value, (int)size) == 0);
}

#define SET(path, name, ...) \
    set_cells(path, name, (uint32_t[]){__VA_ARGS__}, COUNT(((uint32_t[]){__VA_ARGS__})))
static void set_cells(const char *path, const char *name, uint32_t *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = cpu_to_fdt32(cells[i]);
    set_bytes(path, name, cells, count * sizeof *cells);
}

static void drop(const char *path, const char *name)
{
    CHECK(fdt_delprop(tree, node(path), name) == 0);
}

static void poke(uint32_t offset, uint32_t value)
{
    fdt32_st(tree + fdt_off_dt_struct(tree) + offset, value);
}

#define FREE_IS(...) \
    free_is((struct dt_range[]){__VA_ARGS__}, COUNT(((struct dt_range[]){__VA_ARGS__})))
static bool free_is(const struct dt_range *ranges, size_t count)
{
    return machine.free.count == count &&
           memcmp(machine.free.at, ranges, count * sizeof *ranges) == 0;
}

static bool is_free(uint64_t address)
{
    return dt_ranges_hold(&machine.free, address, 1);
}

#define LOW_BANK "/memory@40000000"
#define HIGH_BANK "/memory@100000000"
#define FIRMWARE "/reserved-memory/firmware"

/* The root's token and empty name come first, and then its first property. */
enum {
    FIRST_PROPERTY = 8,
    ITS_SIZE = 12,
    ITS_NAME = 16
};

static void free_memory_is_the_banks_less_both_kinds_of_reservation(void)
{
    CHECK(gives(DT_OK));
    CHECK(FREE_IS({0x40001000, 0x40100000}, {0x40102000, 0x40200000}, {0x40210000, 0x40ff0000},
                  {0x100000000, 0x200000000}));
    CHECK(machine.ram.count == 2 && dt_ranges_hold(&machine.ram, 0x40000000, 0x1000000));
}

static void only_no_map_regions_may_not_be_mapped(void)
{
    CHECK(gives(DT_OK));
    static const struct dt_range expected[] = {
        {0x40000000, 0x40200000}, {0x40210000, 0x40ff0000}, {0x100000000, 0x200000000}};
    CHECK(machine.mappable.count == COUNT(expected) &&
          memcmp(machine.mappable.at, expected, sizeof expected) == 0);
    AFTER(drop(FIRMWARE, "no-map"), DT_OK);
    CHECK(dt_ranges_hold(&machine.mappable, 0x40000000, 0x1000000) && !is_free(0x40200000));
}

static void bootargs_timebase_and_size_are_read(void)
{
    CHECK(gives(DT_OK));
    CHECK(strcmp(bootargs, "selftest; demo") == 0);
    CHECK(machine.timebase_hz == 10000000 && machine.tree_size == SAMPLE_ROOM);
    AFTER(SET("/cpus", "timebase-frequency", 0, 32768), DT_OK);
    CHECK(machine.timebase_hz == 32768);
}

static void a_cpus_own_timebase_comes_first(void)
{
    AFTER(SET("/cpus/cpu@0", "timebase-frequency", 32768), DT_OK);
    CHECK(machine.timebase_hz == 32768);
    drop("/cpus", "timebase-frequency");
    AFTER(SET("/cpus/cpu@0", "timebase-frequency", 0, 1000), DT_OK);
    CHECK(machine.timebase_hz == 1000);
    AFTER(SET("/cpus/cpu@0", "timebase-frequency", 0), DT_BAD_TIMEBASE);

    fdt_add_subnode(tree, node("/cpus"), "cpu-map"); /* goes in front */
    AFTER(SET("/cpus/cpu@0", "timebase-frequency", 32768), DT_OK);
    CHECK(machine.timebase_hz == 32768);
    set_bytes("/cpus/cpu@0", "status", "disabled", sizeof "disabled");
    AFTER(SET("/cpus/cpu@0", "timebase-frequency", 32768), DT_OK);
    CHECK(machine.timebase_hz == 10000000);
}

static void an_initrd_is_not_free(void)
{
    SET("/chosen", "linux,initrd-start", 0x40800000);
    AFTER(SET("/chosen", "linux,initrd-end", 0, 0x40800010), DT_OK);
    CHECK(!dt_ranges_hold(&machine.free, 0x40800000, 1));
    CHECK(!dt_ranges_hold(&machine.free, 0x4080000f, 1));
    CHECK(dt_ranges_hold(&machine.free, 0x407fffff, 1));
    CHECK(dt_ranges_hold(&machine.free, 0x40800010, 1));

    AFTER(SET("/chosen", "linux,initrd-start", 0x40800000), DT_BAD_INITRD);
    SET("/chosen", "linux,initrd-start", 0x40800000);
    AFTER(SET("/chosen", "linux,initrd-end", 0x407fffff), DT_BAD_INITRD);
}

static void only_memory_is_required(void)
{
    static const char *const optional[] = {"/chosen", "/cpus", "/reserved-memory"};
    for (size_t i = 0; i < COUNT(optional); i++)
        CHECK(fdt_nop_node(tree, node(optional[i])) == 0);
    CHECK(gives(DT_OK));
    CHECK(bootargs[0] == '\0' && machine.timebase_hz == 0 && is_free(0x40200000));
}

static void cell_counts_default_to_two_and_one(void)
{
    drop("/", "#address-cells");
    drop("/", "#size-cells");
    SET(LOW_BANK, "reg", 0, 0x1000, 0x2000);
    AFTER(SET(HIGH_BANK, "reg", 3, 0, 0x10), DT_OK);
    CHECK(FREE_IS({0x1000, 0x3000}, {0x300000000, 0x300000010}));
}

static void a_doubtful_reservation_is_kept(void)
{
    AFTER(fdt_set_name(tree, node("/reserved-memory"), "reserved-memory@0"), DT_OK);
    CHECK(!is_free(0x40200000));
    AFTER(set_bytes(FIRMWARE, "status", "disabled", strlen("disabled")), DT_OK);
    CHECK(!is_free(0x40200000));
    AFTER(fdt_add_subnode(tree, 0, "reserved-memory@1"), DT_OK);
    CHECK(!is_free(0x40200000));
    fdt_add_mem_rsv(tree, 0x40400000, 1);
    AFTER(fdt64_st(tree + fdt_off_mem_rsvmap(tree) + 8, 0), DT_OK); /* an empty one ends nothing */
    CHECK(!is_free(0x40400000) && is_free(0x40400001));
}

static void a_cut_off_tree_is_refused_at_every_length(void)
{
    size_t size = sample_load(tree);
    CHECK(dt_read_machine(&machine, NULL, size) == DT_MISSING);
    for (size_t room = 0; room < size; room++)
        CHECK(read_within(room) == (room < FDT_V17_SIZE ? DT_MISSING : DT_BAD_TOTAL_SIZE));
    CHECK(read_within(size) == DT_OK);
}

static void a_damaged_header_is_named(void)
{
    AFTER(fdt_set_magic(tree, 0xedfe0dd0), DT_BAD_MAGIC);
    AFTER(fdt_set_version(tree, 16), DT_BAD_VERSION);
    AFTER(fdt_set_last_comp_version(tree, 18), DT_BAD_VERSION);
    AFTER(fdt_set_version(tree, 18), DT_OK);
    AFTER(fdt_set_totalsize(tree, FDT_V17_SIZE - 1), DT_BAD_TOTAL_SIZE);
    AFTER(fdt_set_totalsize(tree, SAMPLE_ROOM + 1), DT_BAD_TOTAL_SIZE);
}

static void a_misplaced_block_is_named(void)
{
    AFTER(fdt_set_off_dt_struct(tree, 0), DT_BAD_STRUCTURE_BLOCK);
    AFTER(fdt_set_off_dt_struct(tree, fdt_off_dt_struct(tree) + 1), DT_BAD_STRUCTURE_BLOCK);
    AFTER(fdt_set_off_dt_struct(tree, UINT32_MAX - 3), DT_BAD_STRUCTURE_BLOCK);
    AFTER(fdt_set_size_dt_struct(tree, fdt_size_dt_struct(tree) - 1), DT_BAD_STRUCTURE_BLOCK);
    AFTER(fdt_set_size_dt_struct(tree, UINT32_MAX - 3), DT_BAD_STRUCTURE_BLOCK);
    AFTER(fdt_set_off_dt_strings(tree, SAMPLE_ROOM - 1), DT_BAD_STRINGS_BLOCK);
    AFTER(fdt_set_size_dt_strings(tree, UINT32_MAX), DT_BAD_STRINGS_BLOCK);
    AFTER(fdt_set_off_mem_rsvmap(tree, FDT_V17_SIZE + 4), DT_BAD_RESERVATION_BLOCK);
    AFTER(fdt_set_off_mem_rsvmap(tree, SAMPLE_ROOM - 8), DT_BAD_RESERVATION_BLOCK);
    AFTER(fdt_set_off_dt_strings(tree, fdt_off_dt_strings(tree) - 1), DT_BLOCKS_OVERLAP);
    AFTER(fdt_set_off_mem_rsvmap(tree, fdt_off_dt_struct(tree)), DT_BLOCKS_OVERLAP);
}

static void reservations_may_not_run_into_a_block_or_off_the_end(void)
{
    AFTER(tree[fdt_off_dt_struct(tree) - 1] = 1, DT_UNENDED_RESERVATIONS);
    tree[SAMPLE_ROOM - 1] = 1;
    AFTER(fdt_set_off_mem_rsvmap(tree, SAMPLE_ROOM - 16), DT_UNENDED_RESERVATIONS);
}

static void a_damaged_token_is_named(void)
{
    AFTER(poke(FIRST_PROPERTY, 7), DT_BAD_TOKEN);
    AFTER(poke(ITS_SIZE, fdt_size_dt_struct(tree)), DT_BAD_PROPERTY_SIZE);
    AFTER(poke(ITS_SIZE, UINT32_MAX), DT_BAD_PROPERTY_SIZE);
    AFTER(poke(ITS_NAME, fdt_size_dt_strings(tree)), DT_BAD_PROPERTY_NAME);
    AFTER(fdt_set_size_dt_strings(tree, fdt_size_dt_strings(tree) - 1), DT_BAD_PROPERTY_NAME);
    AFTER(fdt_set_size_dt_struct(tree, ITS_NAME), DT_BAD_PROPERTY_SIZE);
    AFTER(fdt_set_size_dt_struct(tree, (uint32_t)node("/chosen") + 8), DT_BAD_NODE_NAME);
    AFTER(fdt_set_size_dt_struct(tree, fdt_size_dt_struct(tree) - 4), DT_UNENDED_STRUCTURE);
    AFTER(fdt_set_size_dt_struct(tree, 0), DT_UNENDED_STRUCTURE);
}

static void tokens_out_of_order_are_named(void)
{
    uint32_t end = fdt_size_dt_struct(tree) - 4;
    AFTER(poke(0, FDT_END), DT_BAD_NESTING);
    AFTER(poke(0, FDT_END_NODE), DT_BAD_NESTING);
    AFTER(poke(end - 4, FDT_NOP), DT_BAD_NESTING);
    AFTER(poke(end, FDT_END_NODE), DT_BAD_NESTING);
    poke(0, FDT_NOP);
    AFTER(poke(4, FDT_NOP), DT_MISPLACED_PROPERTY);

    /* Takes the opening of /cpus away, so that its properties follow /chosen. */
    uint32_t cpus = (uint32_t)node("/cpus");
    for (uint32_t cell = 0; cell < 3; cell++)
        poke(cpus + 4 * cell, FDT_NOP);
    CHECK(gives(DT_MISPLACED_PROPERTY));
}

static void a_malformed_value_is_named(void)
{
    AFTER(SET("/", "#address-cells", 3), DT_BAD_CELL_COUNT);
    AFTER(SET("/", "#size-cells", 0), DT_BAD_CELL_COUNT);
    AFTER(SET("/", "#size-cells", 2, 2), DT_BAD_CELL_COUNT);
    AFTER(SET("/reserved-memory", "#size-cells", 0x40000000), DT_BAD_CELL_COUNT);
    AFTER(SET(LOW_BANK, "reg", 0, 0x40000000, 0x1000), DT_BAD_REG);
    AFTER(drop(LOW_BANK, "reg"), DT_BAD_REG);
    AFTER(SET(FIRMWARE, "reg", 0x40200000, 0x1000, 0x40300000), DT_BAD_REG);
    AFTER(drop(FIRMWARE, "reg"), DT_BAD_REG);
    AFTER(SET("/reserved-memory", "ranges", 0, 0, 0x1000, 0x1000), DT_TRANSLATED_RESERVATIONS);
    AFTER(set_bytes("/chosen", "bootargs", "demo", 4), DT_BAD_STRING);
    AFTER(SET("/cpus", "timebase-frequency", 0), DT_BAD_TIMEBASE);
    AFTER(SET("/cpus", "timebase-frequency", 1, 0), DT_BAD_TIMEBASE);
    AFTER(set_bytes("/cpus", "timebase-frequency", "x", 2), DT_BAD_TIMEBASE);
}

static void an_impossible_memory_map_is_named(void)
{
    AFTER(SET(HIGH_BANK, "reg", UINT32_MAX, 0, 1, 0), DT_RANGE_WRAPS);
    AFTER(fdt_add_mem_rsv(tree, 0x40000000, UINT64_MAX), DT_RANGE_WRAPS);
    AFTER(SET(HIGH_BANK, "reg", 0, 0x40ffffff, 0, 2), DT_MEMORY_OVERLAPS);
    AFTER(fdt_add_mem_rsv(tree, 0, UINT64_MAX), DT_ALL_RESERVED);
    drop(LOW_BANK, "device_type");
    AFTER(SET(HIGH_BANK, "reg", 1, 0, 0, 0), DT_NO_MEMORY);
}

static void cut_into_pieces(size_t pieces)
{
    for (size_t i = 4; i < pieces; i++) /* the sample has four */
        fdt_add_mem_rsv(tree, 0x100000000 + 0x1000 * i, 1);
}

static void no_reservation_is_dropped_to_make_the_pieces_fit(void)
{
    AFTER(cut_into_pieces(DT_MAX_RANGES), DT_OK);
    CHECK(machine.free.count == DT_MAX_RANGES);
    AFTER(cut_into_pieces(DT_MAX_RANGES + 1), DT_TOO_MANY_RANGES);
}

static struct dt_ranges ranges_of(unsigned bits)
{
    struct dt_ranges set = {0};
    for (uint64_t address = 0; bits >> address != 0; address++) {
        if (!(bits >> address & 1))
            continue;
        if (set.count == 0 || set.at[set.count - 1].end != address)
            set.at[set.count++].start = address;
        set.at[set.count - 1].end = address + 1;
    }
    return set;
}

static bool stands_for(const struct dt_ranges *set, unsigned bits)
{
    struct dt_ranges expected = ranges_of(bits);
    return set->count == expected.count &&
           memcmp(set->at, expected.at, set->count * sizeof set->at[0]) == 0;
}

static void check_range_against(unsigned bits, unsigned start, unsigned size)
{
    unsigned range = ((1U << size) - 1) << start;
    struct dt_ranges set = ranges_of(bits);
    CHECK(size == 0 || dt_ranges_hold(&set, start, size) == ((bits & range) == range));
    CHECK(dt_ranges_add(&set, start, size) == (bits & range ? DT_MEMORY_OVERLAPS : DT_OK));
    CHECK(stands_for(&set, bits & range ? bits : bits | range));
    set = ranges_of(bits);
    CHECK(dt_ranges_remove(&set, start, size) == DT_OK && stands_for(&set, bits & ~range));
}

static void ranges_act_like_a_bitmap_in_every_small_case(void)
{
    enum {
        ADDRESSES = 10
    };
    for (unsigned bits = 0; bits < 1U << ADDRESSES && !test_failed; bits++)
        for (unsigned start = 0; start < ADDRESSES; start++)
            for (unsigned size = 0; start + size <= ADDRESSES; size++)
                check_range_against(bits, start, size);
}

static void every_fault_was_provoked_and_has_its_own_text(void)
{
    for (int fault = 0; fault < DT_FAULT_COUNT; fault++) {
        CHECK(fault_was_seen[fault]);
        for (int other = 0; other < fault; other++)
            CHECK(strcmp(dt_fault_text(fault), dt_fault_text(other)) != 0);
    }
}

/* clang-format off */
#define TEST(name) {#name, name}
/* clang-format on */
static const struct {
    const char *name;
    void (*run)(void);
} tests[] = {
    TEST(free_memory_is_the_banks_less_both_kinds_of_reservation),
    TEST(only_no_map_regions_may_not_be_mapped),
    TEST(bootargs_timebase_and_size_are_read),
    TEST(a_cpus_own_timebase_comes_first),
    TEST(an_initrd_is_not_free),
    TEST(only_memory_is_required),
    TEST(cell_counts_default_to_two_and_one),
    TEST(a_doubtful_reservation_is_kept),
    TEST(a_cut_off_tree_is_refused_at_every_length),
    TEST(a_damaged_header_is_named),
    TEST(a_misplaced_block_is_named),
    TEST(reservations_may_not_run_into_a_block_or_off_the_end),
    TEST(a_damaged_token_is_named),
    TEST(tokens_out_of_order_are_named),
    TEST(a_malformed_value_is_named),
    TEST(an_impossible_memory_map_is_named),
    TEST(no_reservation_is_dropped_to_make_the_pieces_fit),
    TEST(ranges_act_like_a_bitmap_in_every_small_case),
    TEST(every_fault_was_provoked_and_has_its_own_text),
};

int main(void)
{
    for (size_t i = 0; i < COUNT(tests); i++) {
        start_afresh();
        run_test(tests[i].run, tests[i].name);
    }
    return finish_tests();
}
