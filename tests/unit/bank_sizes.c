/* Extending a bank with pieces that adjoin it, and giving RAM back. */
#include "unit.h"
#include <lull/bank.h>

#define SPACE (2 * MIB)
#define PIECE (64 * KIB)
#define PAGE (4 * KIB)

static size_t mapped;

static bool map_more(size_t size, lull_status why, void *arg)
{
    (void)size;
    (void)why;
    (void)arg;
    if (mapped == SPACE)
        return false;
    CHECK_OK(lull_add_memory(sim.ram + mapped, PIECE));
    mapped += PIECE;
    return true;
}

/* On the first piece of SPACE. */
static void start_small(bool grows_when_short)
{
    sim.ram = sim_ram(SPACE);
    sim.ram_size = mapped = PIECE;
    sim_restart(&(struct lull_config){
        .page_size = PAGE, .slice_work = 32, .out_of_memory = grows_when_short ? map_more : NULL});
}

struct page_table {
    void *entries[PAGE / sizeof(void *)];
};
static const struct lull_field table_fields[] = {LULL_REFS(struct page_table, entries)};
static const struct lull_type table_type = {LULL_LAYOUT(struct page_table, table_fields)};

/* One of each thing that a bank's tables know about. */
struct residents {
    struct node *list;
    char *large;
    char *raw;
    struct page_table *table;
    void **uncollectable;
};

static struct residents move_in(void)
{
    struct residents in = {.list = make_list(&sim.main.stack[0], 100)};
    in.large = keep(memset(lull_alloc_data(10 * KIB), 1, 10 * KIB));
    in.raw = memset(lull_alloc_pages(3, 0, NULL), 2, 3 * PAGE);
    in.table = keep(lull_heap_new(NULL, &table_type, 1, PAGE));
    LULL_STORE(in.table->entries[LULL_COUNT(in.table->entries) - 1], lull_alloc(1));
    in.uncollectable = lull_alloc_uncollectable(sizeof(void *));
    *in.uncollectable = lull_alloc(1);
    return in;
}

static void check_residents(const struct residents *in)
{
    CHECK_OK(lull_verify(NULL));
    lull_collect();
    check_list(in->list, 100);
    CHECK(lull_base(in->large + 9 * KIB) == in->large && is_filled(in->large, 10 * KIB, 1));
    CHECK_EQ(lull_size(in->table), PAGE);
    CHECK(is_alive(in->table->entries[LULL_COUNT(in->table->entries) - 1]));
    CHECK(is_alive(in->uncollectable) && is_alive(*in->uncollectable));
    CHECK(is_filled(in->raw, 3 * PAGE, 2));
    CHECK_OK(lull_free_pages(in->raw + PAGE, 1));
    CHECK_OK(lull_free_pages(in->raw, 1));
    CHECK_OK(lull_free_pages(in->raw + 2 * PAGE, 1));
    CHECK_OK(lull_verify(NULL));
}

TEST(pieces_that_the_handler_adds_join_and_all_that_was_there_survives)
{
    start_small(true);
    struct residents in = move_in();
    char *image = keep(memset(keep(lull_alloc_data(5 * PIECE)), 3, 5 * PIECE));
    CHECK_LE(mapped, 7 * PIECE);
    CHECK_EQ(stats_now().total, mapped);
    CHECK(is_filled(sim.ram + mapped, PIECE, SIM_JUNK));
    check_residents(&in);
    CHECK(is_filled(image, 5 * PIECE, 3));
}

TEST(a_bank_that_grows_piece_by_piece_is_filled_as_densely_as_a_whole_one)
{
    sim_start(SPACE, NULL);
    size_t in_one = fill_heap(&sim.main.stack[0], 4000);
    start_small(true);
    CHECK_LE(in_one - in_one / 32, fill_heap(&sim.main.stack[0], 4000));
    CHECK_OK(lull_verify(NULL));
}

TEST(pieces_that_came_early_in_any_order_join_when_a_request_needs_it)
{
    static const size_t order[] = {3, 1, 5, 2, 4};
    start_small(false);
    struct residents in = move_in();
    for (size_t i = 0; i < LULL_COUNT(order); i++)
        CHECK_OK(lull_add_memory(sim.ram + order[i] * PIECE, PIECE));
    CHECK_FAILS(lull_alloc_data(6 * PIECE), LULL_TOO_LARGE);
    memset(keep(lull_alloc_data(4 * PIECE)), 3, 4 * PIECE);
    CHECK_EQ(stats_now().total, 6 * PIECE);
    check_residents(&in);
}

TEST(a_piece_that_comes_at_any_point_of_a_cycle_loses_nothing)
{
    start_small(false);
    for (size_t slices = 0, more = true; more; slices += 1 + slices / 8) {
        sim_restart(&(struct lull_config){.page_size = PAGE, .slice_work = 32});
        struct residents in = move_in();
        CHECK_FAILS(lull_alloc_data(2 * PIECE), LULL_TOO_LARGE);
        more = run_into_cycle(slices);
        CHECK_OK(lull_add_memory(sim.ram + PIECE, 2 * PIECE));
        void *newcomer = keep(lull_alloc(PIECE));
        finish_cycle();
        CHECK(is_alive(newcomer));
        check_residents(&in);
    }
}

TEST(a_piece_too_small_for_a_bank_extends_one)
{
    start_small(true);
    CHECK(lull_alloc_data(PIECE));
    size_t free = stats_now().free;
    for (size_t at = 0; at < 4 * KIB; at += 256)
        CHECK_OK(lull_add_memory(sim.ram + mapped + at, 256));
    CHECK_LE(free + 3 * KIB, stats_now().free);
    CHECK(lull_alloc_data(stats_now().largest_free));
    CHECK_OK(lull_verify(NULL));
}

TEST(a_piece_for_another_use_or_that_a_heap_names_is_never_joined)
{
    start_small(false);
    CHECK_OK(lull_add_bank(sim.ram + PIECE, PIECE, LULL_BANK_SPILL));
    CHECK_FAILS(lull_alloc_data(PIECE), LULL_TOO_LARGE);

    start_small(false);
    CHECK_OK(lull_add_memory(sim.ram + PIECE, PIECE));
    struct lull_heap *heap =
        lull_heap_create(&(struct lull_heap_config){.name = "dma", .bank = sim.ram + PIECE});
    CHECK(!lull_alloc_data(PIECE));
    CHECK(is_within(lull_heap_alloc(heap, 1, 0), sim.ram + PIECE, PIECE));
}

/* Lull must neither read nor write it from now on. */
static void check_given_back(char *start, size_t size)
{
    watch_pages(start, size);
    keep(start + size / 2);
    CHECK(!lull_base(start + size / 2));
    for (void *object; (object = lull_alloc(2 * KIB)) && stats_now().counters.cycles < 6;)
        CHECK(!is_within(object, start, size));
    CHECK_OK(lull_verify(NULL));
    CHECK_EQ(pages_touched(), 0);
}

TEST(a_bank_with_only_garbage_is_removed_in_any_phase_and_can_come_again)
{
    static const enum lull_phase phases[] = {LULL_RESTING, LULL_MARKING, LULL_SWEEPING};
    char *lent = sim_ram(MIB); /* so large that the mark stack moves there */
    for (size_t i = 0; i < LULL_COUNT(phases); i++) {
        sim_start(PIECE, &(struct lull_config){.slice_work = 32});
        struct node *list = make_list(&sim.main.stack[0], 100);
        CHECK_OK(lull_add_memory(lent, MIB));
        void *last = NULL;
        while (!is_within(last, lent, MIB))
            make_list(&sim.main.stack[1], 1), last = keep(lull_alloc(PIECE / 4));
        lull_free(lull_alloc(1));
        lull_free(lull_alloc(1));
        memset(&sim.main.stack[1], 0, sizeof sim.main.stack - sizeof(void *));
        step_until(phases[i]);
        CHECK_OK(lull_remove_memory(lent));
        CHECK_EQ(stats_now().total, PIECE);
        check_given_back(lent, MIB);
        check_list(list, 100);
        CHECK_OK(lull_add_memory(lent, MIB));
        CHECK(lull_alloc(MIB / 2));
    }
}

TEST(any_of_many_banks_can_be_removed)
{
    enum {
        BANKS = 40
    };
    char *ram = sim_ram(BANKS * 2 * PAGE);
    for (size_t i = 0; i < BANKS; i++)
        CHECK_OK(lull_add_memory(ram + i * 2 * PAGE, PAGE));
    for (size_t i = 0; i < BANKS; i++) {
        char *bank = ram + i * 7 % BANKS * 2 * PAGE;
        CHECK_OK(lull_remove_memory(bank));
        memset(bank, 0xFF, PAGE);
        CHECK_REFUSES(lull_remove_memory(bank), LULL_NOT_IN_HEAP);
        CHECK_OK(lull_verify(NULL));
    }
    CHECK_EQ(stats_now().total, UNIT_RAM);
    CHECK_EQ(stats_now().counters.cycles, 0);
}

TEST(a_bank_that_was_extended_shrinks_back_around_what_is_live)
{
    start_small(true);
    struct residents in = move_in();
    size_t overhead = stats_now().overhead;
    CHECK(lull_alloc_data(5 * PIECE));
    for (; mapped > PIECE; mapped -= PIECE) {
        CHECK_OK(lull_remove_memory(sim.ram + mapped - PIECE));
        CHECK_EQ(stats_now().total, mapped - PIECE);
        memset(sim.ram + mapped - PIECE, 0xFF, PIECE);
        CHECK_OK(lull_verify(NULL));
    }
    CHECK_EQ(stats_now().overhead, overhead);
    check_given_back(sim.ram + PIECE, 6 * PIECE);
    check_residents(&in);
}

TEST(the_top_of_an_untouched_bank_can_be_given_back)
{
    sim_start(MIB, NULL);
    char *low = keep(memset(lull_alloc_data(20 * KIB), 1, 20 * KIB));
    CHECK_OK(lull_remove_memory(sim.ram + UNIT_RAM));
    CHECK_EQ(stats_now().total, UNIT_RAM);
    check_given_back(sim.ram + UNIT_RAM, MIB - UNIT_RAM);
    CHECK(is_alive(low) && is_filled(low, 20 * KIB, 1));
}

TEST(memory_in_use_is_not_given_back)
{
    char *lent = sim_ram(MIB);
    CHECK_OK(lull_add_memory(lent, MIB));
    char *object = keep(lull_alloc(UNIT_RAM));
    CHECK_REFUSES(lull_remove_memory(lent), LULL_IN_USE);
    CHECK_REFUSES(lull_remove_memory(object + UNIT_RAM / 2), LULL_IN_USE);
    drop(object);
    CHECK_OK(lull_inhibit_collection());
    CHECK_REFUSES(lull_remove_memory(lent), LULL_INHIBITED);
    CHECK_OK(lull_allow_collection());

    void *page = lull_alloc_pages(1, 0, lent);
    CHECK_REFUSES(lull_remove_memory(lent), LULL_IN_USE);
    CHECK_OK(lull_free_pages(page, 1));
    CHECK_EQ(stats_now().total, UNIT_RAM + MIB);
    CHECK_OK(lull_remove_memory(lent));
}

TEST(a_removal_that_cannot_be_is_refused_by_name)
{
    char *named = sim_ram(PIECE);
    char *other = sim_ram(PIECE);
    CHECK_REFUSES(lull_remove_memory(NULL), LULL_NOT_IN_HEAP);
    CHECK_REFUSES(lull_remove_memory(sim.ram), LULL_BANK_TOO_SMALL);
    CHECK_OK(lull_add_memory(named, PIECE));
    CHECK_REFUSES(lull_remove_memory(named + 64), LULL_BANK_TOO_SMALL);
    AS_HANDLER(CHECK_REFUSES(lull_remove_memory(named), LULL_WRONG_CONTEXT));
    CHECK(lull_heap_create(&(struct lull_heap_config){.name = "dma", .bank = named}));
    CHECK_REFUSES(lull_remove_memory(named), LULL_IN_USE);

    CHECK_OK(lull_add_memory(other, PIECE));
    CHECK_OK(lull_seal());
    CHECK_REFUSES(lull_remove_memory(other), LULL_IN_USE);
    CHECK_OK(lull_verify(NULL));
}

/* Its tables then have room to grow where they are, and move by less than their own length. */
TEST(a_bank_that_was_shortened_keeps_its_objects_while_it_grows_by_crumbs)
{
    const size_t crumb = 32 * sizeof(void *);
    sim_start(32 * sizeof(void *) * KIB, NULL); /* its tables end below 16 KiB */
    CHECK_OK(lull_remove_memory(sim.ram + 16 * KIB));
    CHECK_OK(lull_inhibit_collection());
    char *lowest = NULL;
    for (char *object; (object = lull_alloc_data(1));)
        lowest = !lowest || object < lowest ? object : lowest;
    CHECK_ERROR(LULL_INHIBITED);
    for (size_t size = 16 * KIB; size < 128 * KIB; size += crumb) {
        CHECK_OK(lull_add_memory(sim.ram + size, crumb));
        for (char *object = lowest; object < lowest + KIB; object += 2 * sizeof(void *))
            CHECK_EQ(lull_base(object), object);
    }
    CHECK_OK(lull_verify(NULL));
}
