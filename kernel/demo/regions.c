/* Regions at work: a stream of requests beside a table that seldom changes, and a heap that has to
 * be compacted round some pinned buffers. Regions stay on afterwards. */
#include "../command.h"
#include "../console.h"
#include "../memory.h"
#include "../report.h"
#include "workload.h"

#include <lull/keep.h>
#include <lull/regions.h>
#include <lull/roots.h>
#include <lull/stats.h>

#define HEAPS_TO_ALLOCATE 4
#define MOST_BYTES (16 << 20)
#define RECENT 4
#define PINS 3

struct record {
    struct record *next;
    uint32_t serial;
    uint32_t stamp;
    char payload[];
};

static const struct lull_field record_fields[] = {LULL_REF(struct record, next),
                                                  LULL_TRAILING_DATA(struct record, payload)};
static const struct lull_type record_type = {LULL_LAYOUT(struct record, record_fields),
                                             LULL_MOVABLE};

/* A root slot. Its own slots are exact, so what they hold is free to move. */
static struct record **table;
static size_t table_length;
static uint32_t serial;

static struct lull_region_stats stats; /* a thread's stack may be small */

static const struct lull_region_counters *counters_now(void)
{
    must_succeed(lull_get_region_stats(&stats), "reading the regions' statistics");
    return &stats.counters;
}

static size_t heap_size(void)
{
    static struct lull_stats all;
    must_succeed(lull_get_stats(&all), "reading the statistics");
    return all.total;
}

static bool start_regions(void)
{
    const lull_status status = lull_regions_start(NULL);
    if (status == LULL_OK || lull_take_error() == LULL_ALREADY_STARTED)
        return true;
    fail("regions need a heap of 16 KiB or more, and some room in it: %s",
         lull_status_name(status));
    return false;
}

static struct record *new_record(size_t payload, struct record *next)
{
    struct record *record = lull_new_array(&record_type, payload);
    if (record) {
        record->serial = serial++;
        record->stamp = stamp(record->serial);
        LULL_STORE(record->next, next);
    }
    return record;
}

static size_t count_intact(const struct record *record)
{
    size_t count = 0;
    for (; record; record = record->next)
        count += record->stamp == stamp(record->serial);
    return count;
}

/* The table is longer than half a region, so it is humongous. */
static void make_table(void)
{
    if (table)
        return;
    counters_now();
    table_length = stats.region_size / sizeof *table;
    LULL_STORE(table, must_exist(lull_new_array(&lull_ref_type, table_length), "the table"));
    must_succeed(lull_add_root_slots(&table, 1), "adding a root");
}

/* Each lives only until a few more have come. */
static void serve_requests(size_t bytes)
{
    for (size_t done = 0; done < bytes; done += 64)
        LULL_STORE(table[serial % RECENT], must_exist(new_record(40, NULL), "a request"));
}

/* Leaves some of every age, whatever came before. */
static void carry_on(void)
{
    for (size_t mixed = SIZE_MAX; mixed != counters_now()->mixed_collections;) {
        mixed = stats.counters.mixed_collections;
        must_succeed(lull_collect_young(), "collecting");
    }
    serve_requests(64 * RECENT);
    must_succeed(lull_collect_young(), "collecting");
    serve_requests(64);
}

static void demo_generations(struct text arguments)
{
    if (!no_arguments(arguments) || !start_regions())
        return;
    make_table();
    const size_t heap = heap_size();
    const size_t bytes = heap < MOST_BYTES ? heap : MOST_BYTES;
    const struct lull_region_counters before = *counters_now();

    /* Neighbours in memory go to different chains, so that dropping most leaves sparse regions. */
    const size_t chains = 8;
    const size_t length = bytes / 4 / 64 / chains;
    for (size_t i = 0; i < chains; i++)
        LULL_STORE(table[RECENT + i], NULL);
    for (size_t i = 0; i < length * chains; i++) {
        struct record **chain = &table[RECENT + i % chains];
        LULL_STORE(*chain, must_exist(new_record(40, *chain), "a record"));
    }
    serve_requests(HEAPS_TO_ALLOCATE / 2 * bytes);
    const size_t old = (counters_now(), stats.regions[LULL_ROLE_OLD]);
    print("kept %zu records in %zu old regions, beside %zu young collections\n", length * chains,
          old, stats.counters.young_collections - before.young_collections);

    for (size_t i = 1; i < chains; i++)
        LULL_STORE(table[RECENT + i], NULL);
    lull_collect();
    serve_requests(HEAPS_TO_ALLOCATE / 2 * bytes);
    carry_on();
    const size_t mixed = counters_now()->mixed_collections - before.mixed_collections;
    print("dropped seven in eight: %zu mixed collections left %zu old regions\n", mixed,
          stats.regions[LULL_ROLE_OLD]);
    CHECK(count_intact(table[RECENT]) == length);
    CHECK(lull_verify(NULL) == LULL_OK);
}
COMMAND("demo generations", "young and mixed collections; turns regions on", demo_generations);

/* Keeps the records that lie across the middle of a page, and returns how many. */
static size_t keep_one_a_page(struct record **link, size_t footprint)
{
    size_t count = 0;
    for (struct record *record = *link; record; record = record->next) {
        if ((lull_page_size() / 2 - (uintptr_t)record) % lull_page_size() < footprint) {
            LULL_STORE(*link, record);
            link = &record->next;
            count++;
        }
    }
    LULL_STORE(*link, NULL);
    return count;
}

/* The record that has that many others below it in memory, to within a page or so. */
static struct record *record_at_tenth(struct record *list, size_t tenths)
{
    uintptr_t low = UINTPTR_MAX;
    uintptr_t high = 0;
    for (const struct record *each = list; each; each = each->next) {
        low = (uintptr_t)each < low ? (uintptr_t)each : low;
        high = (uintptr_t)each > high ? (uintptr_t)each : high;
    }
    const uintptr_t wanted = low + (high - low) / 10 * tenths;
    struct record *best = list;
    for (struct record *each = list; each; each = each->next) {
        if ((uintptr_t)each - wanted < (uintptr_t)best - wanted)
            best = each;
    }
    return best;
}

/* As a device would know them: by numbers that no scan takes for pointers. */
static struct {
    uintptr_t complement;
    uint32_t serial;
} buffers[PINS];

__attribute__((noinline)) static void pin_buffers(struct record *const *list)
{
    static const uint8_t tenths[PINS] = {1, 6, 8};
    for (size_t i = 0; i < PINS; i++) {
        const struct record *record = record_at_tenth(*list, tenths[i]);
        must_succeed(lull_pin(record), "pinning a buffer");
        buffers[i].complement = ~(uintptr_t)record;
        buffers[i].serial = record->serial;
    }
}

static void unpin_buffers(void)
{
    for (size_t i = 0; i < PINS; i++) {
        const struct record *record = (const struct record *)~buffers[i].complement;
        CHECK(lull_base(record) == record && record->serial == buffers[i].serial &&
              record->stamp == stamp(record->serial));
        CHECK(lull_unpin(record) == LULL_OK);
    }
}

static void demo_compact(struct text arguments)
{
    if (!no_arguments(arguments) || !start_regions())
        return;
    make_table();
    struct record **list = &table[table_length - 1];
    const size_t footprint = lull_page_size() / 8;
    for (struct record *record; (record = new_record(footprint - sizeof *record - 4, *list));)
        LULL_STORE(*list, record);
    lull_take_error();
    const size_t count = keep_one_a_page(list, footprint);
    lull_collect();
    pin_buffers(list);

    static struct lull_stats all;
    must_succeed(lull_get_stats(&all), "reading the statistics");
    print("%zu survivors, one on each page, %u of them pinned: %zu bytes are free, %zu in a row\n",
          count, PINS, all.free, all.largest_free);
    CHECK(all.largest_free < all.total / 4);
    const uint64_t copied = counters_now()->copied;
    void *quarter = lull_alloc_data(all.total / 4);
    if (quarter)
        print("a quarter of the heap, %zu bytes, fits after %llu were moved\n", all.total / 4,
              (unsigned long long)(counters_now()->copied - copied));
    else
        fail("a quarter of the heap does not fit: %s", lull_status_name(lull_take_error()));
    unpin_buffers();
    CHECK(count_intact(*list) == count);
    CHECK(lull_verify(NULL) == LULL_OK);

    lull_free(quarter);
    LULL_STORE(*list, NULL);
    lull_collect();
    carry_on();
}
COMMAND("demo compact", "a large request in a fragmented heap; turns regions on", demo_compact);
