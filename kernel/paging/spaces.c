/* Address spaces whose tables and pages are collected. Nothing here is ever freed by hand. */
#include "../command.h"
#include "../console.h"
#include "../memory.h"
#include "../report.h"
#include "../thread.h"

#include <hal/paging.h>
#include <lull/heap.h>
#include <lull/port.h>
#include <lull/stats.h>

#define SPACES 3
#define PAGES 4 /* in each */
#define GENERATIONS 300

struct table {
    uintptr_t entries[TABLE_ENTRIES];
};

static const struct lull_field table_fields[] = {
    LULL_ENCODED(struct table, entries, &paging_encoding)};
static const struct lull_type table_type = {LULL_LAYOUT(struct table, table_fields)};

static struct table *new_table(void)
{
    return must_exist(lull_heap_new(NULL, &table_type, 1, PAGE_BYTES), "a page table");
}

static void set_entry(uintptr_t *entry, const void *target, uintptr_t flags)
{
    must_succeed(lull_store_encoded(entry, &paging_encoding, target, flags), "mapping a page");
}

/* Half of the pages lie at each end of the window, so that a space has tables side by side. */
static uintptr_t address_of_page(unsigned page)
{
    return PAGING_WINDOW + page % 2 * (PAGING_WINDOW_BYTES / 2) + (uintptr_t)page * PAGE_BYTES;
}

/* The last level's entry for a page, with the tables that lead to it. */
static uintptr_t *entry_for(struct table *table, unsigned page)
{
    for (unsigned level = PAGING_LEVELS - 1;; level--) {
        const uintptr_t number = address_of_page(page) / PAGE_BYTES >> TABLE_ORDER * level;
        uintptr_t *entry = &table->entries[number % TABLE_ENTRIES];
        if (!level)
            return entry;
        if (!*entry)
            set_entry(entry, new_table(), 0);
        table = lull_load_encoded(entry, &paging_encoding);
    }
}

static void map_new_page(struct table *space, unsigned page, uintptr_t stamp)
{
    uintptr_t *words = must_exist(lull_heap_alloc_data(NULL, PAGE_BYTES, PAGE_BYTES), "a page");
    for (size_t i = 0; i < PAGE_BYTES / sizeof *words; i++)
        words[i] = stamp;
    set_entry(entry_for(space, page), words, paging_data_flags);
}

/* In between, only this thread's context keeps the page. */
static void move_page(struct table *to, struct table *from, unsigned page)
{
    uintptr_t *entry = entry_for(from, page);
    void *frame = lull_load_encoded(entry, &paging_encoding);
    *entry = 0;
    set_entry(entry_for(to, page), frame, paging_data_flags);
}

/* Through the MMU. Masked, as the scheduler knows nothing of address spaces. */
static bool page_holds(struct table *space, unsigned page, uintptr_t stamp)
{
    const volatile uintptr_t *words = (const uintptr_t *)address_of_page(page);
    bool holds = true;
    const uintptr_t saved = lull_port_mask();
    paging_switch(space->entries);
    for (size_t i = 0; i < PAGE_BYTES / sizeof *words; i++)
        holds &= words[i] == stamp;
    paging_switch(NULL);
    lull_port_unmask(saved);
    return holds;
}

/* Page 0 has been handed down from the first generation in its place. */
static uintptr_t stamp_for(unsigned generation, unsigned page)
{
    return (page ? generation : generation % SPACES) * PAGES + page;
}

static struct table *succeed_space(struct table *old, unsigned generation)
{
    struct table *space = new_table();
    paging_map_kernel(space->entries);
    for (unsigned page = old ? 1 : 0; page < PAGES; page++)
        map_new_page(space, page, stamp_for(generation, page));
    for (unsigned page = 0; old && page < PAGES; page++)
        CHECK(page_holds(old, page, stamp_for(generation - SPACES, page)));
    if (old)
        move_page(space, old, 0);
    return space;
}

static void demo_paging(struct text arguments)
{
    if (!no_arguments(arguments))
        return;
    struct lull_stats before;
    struct lull_stats after;
    struct table *spaces[SPACES] = {NULL};
    must_succeed(lull_get_stats(&before), "reading the statistics");
    for (unsigned generation = 0; generation < GENERATIONS; generation++) {
        spaces[generation % SPACES] = succeed_space(spaces[generation % SPACES], generation);
        thread_sleep(1);
    }
    must_succeed(lull_get_stats(&after), "reading the statistics");
    print("%u address spaces took %llu KiB of a heap of %zu KiB, in %zu cycles\n", GENERATIONS,
          (unsigned long long)(after.counters.allocated - before.counters.allocated) >> 10,
          after.total >> 10, after.counters.cycles - before.counters.cycles);
    print("forced rounds: %zu\n", after.counters.forced_rounds - before.counters.forced_rounds);
    must_succeed(lull_verify(NULL), "verifying the heap");
}
COMMAND("demo paging", "make and drop address spaces, whose page tables are collected",
        demo_paging);
