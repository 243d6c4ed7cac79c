/* Encoded pointers, in page tables of the Sv39 and Sv32 kinds. */
#include "unit.h"
#include <lull/control.h>
#include <lull/encoded.h>
#include <lull/regions.h>
#include <lull/report.h>

enum {
    PAGE = 4096,
    ENTRIES = PAGE / sizeof(uintptr_t),
    VALID = 1,
    WRITABLE = 4,
    GLOBAL = 32
};

struct table {
    uintptr_t entries[ENTRIES];
};

static struct lull_encoding paging = {
    .mask = UINTPTR_MAX >> 12 << 10, .shift = 2, .tag_mask = VALID | GLOBAL, .tag = VALID};
static const struct lull_field table_fields[] = {LULL_ENCODED(struct table, entries, &paging)};
static const struct lull_type table_type = {LULL_LAYOUT(struct table, table_fields)};

static struct table *new_table(void)
{
    paging.offset = (uintptr_t)sim.ram - MIB;
    struct table *table = lull_heap_new(NULL, &table_type, 1, PAGE);
    CHECK(table);
    return table;
}

static void *map_new_page(struct table *table, size_t index)
{
    void *page = lull_heap_alloc_data(NULL, PAGE, PAGE);
    CHECK(page);
    CHECK_OK(lull_store_encoded(&table->entries[index], &paging, page, WRITABLE));
    return page;
}

TEST(an_entry_keeps_its_page_only_with_the_right_tag)
{
    struct table *root = keep(new_table());
    struct table *leaf = new_table();
    CHECK_OK(lull_store_encoded(&root->entries[ENTRIES - 1], &paging, leaf, 0));
    void *first = map_new_page(leaf, 0);
    void *last = map_new_page(leaf, ENTRIES - 1);
    void *invalid = map_new_page(leaf, 1);
    void *global = map_new_page(leaf, 2);
    CHECK_EQ(leaf->entries[0], ((uintptr_t)first - paging.offset) >> 2 | WRITABLE | VALID);
    CHECK_EQ(lull_load_encoded(&leaf->entries[0], &paging), first);
    leaf->entries[1] &= ~(uintptr_t)VALID;
    leaf->entries[2] |= GLOBAL;
    CHECK(!lull_load_encoded(&leaf->entries[2], &paging));

    lull_collect();
    CHECK(is_alive(leaf) && is_alive(first) && is_alive(last));
    CHECK(!is_alive(invalid) && !is_alive(global));
    CHECK_OK(lull_verify(NULL));
    drop(root);
    lull_collect();
    CHECK(!is_alive(leaf) && !is_alive(first));
}

TEST(what_an_entry_cannot_hold_is_refused)
{
    struct table *table = keep(new_table());
    char *page = map_new_page(table, 0);
    uintptr_t *slot = &table->entries[0];
    CHECK_REFUSES(lull_store_encoded(slot, &paging, page + GRANULE_SIZE, 0), LULL_MISALIGNED);
    CHECK_REFUSES(lull_store_encoded(slot, &paging, page, 1 << 10), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_store_encoded(slot, &paging, page, GLOBAL), LULL_BAD_ARGUMENT);
    CHECK_EQ(lull_load_encoded(slot, &paging), page);
    CHECK_OK(lull_store_encoded(slot, &paging, NULL, GLOBAL));
    CHECK_EQ(*slot, GLOBAL);
}

TEST(an_encoding_that_does_not_fit_is_a_bad_layout)
{
    paging.tag = WRITABLE;
    CHECK_FAILS(lull_new(&table_type), LULL_BAD_LAYOUT);
    CHECK(sim_logged("struct table, entries has no encoding, or one whose"));
}

TEST(a_table_is_traced_in_slices_and_only_once_in_a_cycle)
{
    struct table *table = keep(new_table());
    void *page = map_new_page(table, 0);
    for (size_t i = 0; i < ENTRIES; i++)
        CHECK_OK(lull_store_encoded(&table->entries[i], &paging, page, 0));
    CHECK_LE(longest_marking_slice(), 2 * slice_work());

    /* If a later round read the table again, it would find this store that has no barrier. */
    void *unseen = lull_heap_alloc_data(NULL, PAGE, PAGE);
    const size_t rounds = stats_now().counters.rounds;
    step_until(LULL_MARKING);
    while (stats_now().counters.rounds < rounds + 2) {
        idle_for(1);
        CHECK_EQ(lull_current_phase(), LULL_MARKING);
    }
    table->entries[1] = ((uintptr_t)unseen - paging.offset) >> 2 | VALID;
    finish_cycle();
    CHECK(is_alive(page) && !is_alive(unseen));
}

TEST(the_verifier_names_an_entry_that_dangles)
{
    struct table *table = keep(new_table());
    lull_free(map_new_page(table, 7));
    struct lull_fault fault;
    CHECK(lull_verify(&fault) != LULL_OK);
    CHECK_EQ(fault.where, &table->entries[7]);
    CHECK(!strcmp(fault.field, "entries"));
}

TEST(a_path_leads_through_an_entry)
{
    CHECK_OK(lull_print_why(NULL, map_new_page(keep(new_table()), 7)));
    CHECK(sim_logged("entries[7]"));
}

TEST(regions_move_neither_a_table_nor_what_it_points_to)
{
    static const struct lull_encoding halved = {.mask = UINTPTR_MAX, .shift = 1};
    static const struct lull_field fields[] = {LULL_ENCODED(struct node, value, &halved),
                                               LULL_REF(struct node, next)};
    static const struct lull_type holder_type = {LULL_LAYOUT(struct node, fields), .movable = true};
    static const struct lull_type leaf_type = {LULL_LEAF(struct node), .movable = true};
    sim_start(2 * MIB, NULL);
    CHECK_OK(lull_regions_start(&(struct lull_region_config){.stress = true}));
    static void *slots[2];
    CHECK_OK(lull_add_root_slots(slots, 2));
    struct node *holder = lull_new(&holder_type);
    LULL_STORE(slots[0], holder);
    struct node *target = lull_new(&leaf_type);
    target->value = 42;
    CHECK_OK(lull_store_encoded(&holder->value, &halved, target, 0));
    void *other = lull_new(&leaf_type);
    LULL_STORE(slots[1], other);

    CHECK_OK(lull_collect_young());
    CHECK(slots[1] != other && slots[0] == holder);
    CHECK_EQ(lull_load_encoded(&holder->value, &halved), target);
    CHECK(is_alive(target) && target->value == 42);
}
