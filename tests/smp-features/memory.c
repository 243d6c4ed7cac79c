/* Sealing, heaps, pages, reservations, and malloc. */
#include "rig.h"
#include <lull/control.h>
#include <lull/heap.h>
#include <lull/malloc.h>
#include <lull/reserve.h>
#include <lull/stats.h>
#include <lull/store.h>
#include <string.h>

enum {
    SLOTS = 16
};

static struct cell *anchors[WORKERS][SLOTS];

static void hang_on_anchors(unsigned worker, size_t count)
{
    struct cell *anchor = anchors[worker][count % SLOTS];
    CHECK(count < SLOTS || is_cell(anchor->next, count - SLOTS));
    LULL_STORE(anchor->next, new_cell(count));
    static bool sealed[WORKERS];
    bool was_sealed = sealed[worker];
    sealed[worker] = lull_is_permanent(anchor);
    CHECK(sealed[worker] || !was_sealed);
}

TEST(sealed_objects_keep_what_threads_store_in_them)
{
    for (size_t i = 0; i < (size_t)WORKERS * SLOTS; i++)
        LULL_STORE(anchors[i / SLOTS][i % SLOTS], new_cell(0));
    crew_start(hang_on_anchors);
    for (int i = 0; i < 3; i++) {
        crew_wait(2, 100);
        CHECK_OK(lull_seal());
        CHECK(lull_is_permanent(anchors[0][0]));
    }
    crew_wait(2, 100);
    crew_stop();
}

static struct lull_heap *common;

static void use_heaps(unsigned worker, size_t count)
{
    static struct lull_heap *own[WORKERS];
    static unsigned char *kept[WORKERS][SLOTS];
    if (!count)
        CHECK((own[worker] = lull_heap_create(&(struct lull_heap_config){.name = "own"})));
    unsigned char **slot = &kept[worker][count % SLOTS];
    CHECK(count < SLOTS || (lull_size(*slot) >= 40 && (*slot)[39] == (count - SLOTS) % 256));
    unsigned char *bytes = lull_heap_alloc_data(count % 2 ? common : own[worker], 20, 0);
    CHECK(bytes && (bytes = lull_realloc(bytes, 40)));
    LULL_STORE(*slot, memset(bytes, (int)(count % 256), 40));

    unsigned char *page = lull_alloc_pages(1, 0, NULL);
    CHECK(page);
    page[0] = page[99] = (unsigned char)worker;
    CHECK_OK(lull_reservation_begin(lull_footprint(40) + 64));
    void *reserved = lull_heap_alloc(NULL, 40, 64); /* no buffer serves an aligned one */
    CHECK_OK(lull_reservation_end());
    CHECK(lull_size(reserved) >= 40 && page[0] == worker && page[99] == worker);
    CHECK_OK(lull_free_pages(page, 1));
}

TEST(heaps_pages_and_reservations_are_shared_out)
{
    CHECK((common = lull_heap_create(&(struct lull_heap_config){.name = "common"})));
    crew_run(use_heaps);
}

/* One makes garbage between the pages that the others pass through their caches, with no lock. */
static void recycle_pages(unsigned worker, size_t count)
{
    static void *pages[WORKERS][SLOTS];
    void **page = &pages[worker][count % SLOTS];
    if (!worker || !*page)
        CHECK(lull_alloc_data(lull_page_size() - 64));
    if (*page)
        CHECK_OK(lull_free_pages(*page, 1));
    CHECK((*page = lull_alloc_pages(1, 0, NULL)));
}

TEST(the_sweep_passes_pages_while_they_change_hands)
{
    CHECK(lull_heap_create(&(struct lull_heap_config){.name = "makes the sweep ask for owners"}));
    crew_start(recycle_pages);
    crew_wait(30, 100);
    crew_stop();
}

static enum lull_malloc_policy policy;

enum lull_malloc_policy lull_malloc_policy(void)
{
    return policy;
}

void *lull_malloc_slowly(size_t size, const void *caller)
{
    return lull_malloc_for(caller, size, 0);
}

lull_status lull_malloc_start(void)
{
    return LULL_NOT_STARTED;
}

/* malloc is refused in it. */
static void leave_strict_mode(void)
{
    struct lull_config config;
    CHECK_OK(lull_get_config(&config));
    config.strict = false;
    CHECK_OK(lull_set_config(&config));
}

static size_t *mailbox;

/* Most blocks are resized and freed by another thread than made them. */
static void trade_blocks(unsigned worker, size_t count)
{
    size_t *block = lull_malloc_for(NULL, 2 * sizeof *block + count % 100, 0);
    CHECK(block && !block[0]);
    block[0] = worker;
    block[1] = ~block[0];
    if ((block = LULL_EXCHANGE(mailbox, block))) {
        CHECK((block = lull_malloc_resize(NULL, block, 16 + count % 200)));
        CHECK(block[0] < WORKERS && block[1] == ~block[0]);
        lull_malloc_release(block);
    }
}

TEST(a_block_is_freed_on_any_cpu)
{
    leave_strict_mode();
    crew_run(trade_blocks);
}

static NOINLINE void leak_blocks(void)
{
    for (size_t i = 0; i < 100; i++)
        CHECK(lull_malloc_for(NULL, 1001, 0));
}

static void count_faults(void *faults, const char *text)
{
    *(size_t *)faults += strstr(text, "leak: ") && !strstr(text, "leak: 1001 ");
    *(size_t *)faults += strstr(text, "leaks: ") && !crew_stands_still();
}

TEST(the_leak_report_names_no_block_that_a_thread_holds)
{
    leave_strict_mode();
    policy = LULL_REPORT_LEAKS;
    leak_blocks();
    crew_start(trade_blocks);
    for (int i = 0; i < 4; i++) {
        crew_wait(0, 50);
        size_t faults = 0;
        size_t leaks = lull_print_leaks(&(struct lull_sink){count_faults, &faults});
        CHECK(leaks > 90 && leaks <= 100 && !faults);
    }
    crew_stop();
}
