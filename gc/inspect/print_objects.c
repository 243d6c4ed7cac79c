/* Objects by type, largest first.
 *
 * There may be thousands of types, and no free memory. So each pass over the heap counts only one
 * batch of types, and each run through all batches picks the next few lines. The batch lies in the
 * unused part of the mark stack, which grows with the heap, so a large heap needs only one pass. */
#include "../base/print.h"
#include "../plan/incremental/world.h"
#include "../sync/context.h"
#include "walk.h"
#include <lull/report.h>

/* A type's key is its index in the table of types, counted on from these. */
enum {
    CONSERVATIVE_KEY,
    POINTER_FREE_KEY,
    DAMAGED_KEY,
    FIRST_TYPE_KEY
};

enum {
    LEAST_BATCH = 4,
    PAGE_LINES = 8
};

struct tally {
    word key;
    word count;
    word bytes;
    granule example;
} __attribute__((may_alias));

struct batch {
    struct tally *tallies;
    size_t length;
    size_t first_key; /* SIZE_MAX until it has been filled */
};

struct page {
    struct tally lines[PAGE_LINES];
    size_t length;
};

static size_t key_of(const struct object *object)
{
    enum kind kind = block_kind(object->bank, object->start);
    if (kind != TYPED)
        return kind == CONSERVATIVE ? CONSERVATIVE_KEY : POINTER_FREE_KEY;
    const struct lull_type *type = lull_object_contents(object).type;
    lull_status why;
    if (!type)
        return DAMAGED_KEY;
    /* For a difference of pointers, clang -Oz may call libgcc. */
    word offset = (word)lull_type_intern(type, &why) - (word)lull_types.slots;
    return FIRST_TYPE_KEY + lull_divide(offset, sizeof(struct type_slot));
}

/* The first key in use from `key` on, or SIZE_MAX. */
static size_t key_in_use(size_t key)
{
    const struct type_table *types = &lull_types;
    if (key < FIRST_TYPE_KEY)
        return key;
    for (; types->slots && key - FIRST_TYPE_KEY <= types->last; key++) {
        if (ACQUIRE(types->slots[key - FIRST_TYPE_KEY].type))
            return key;
    }
    return SIZE_MAX;
}

static void count_batch(struct batch *batch, size_t first_key)
{
    if (batch->first_key == first_key)
        return;
    batch->first_key = first_key;
    zero_pairs(batch->tallies, batch->length * sizeof(struct tally));
    struct object object;
    for (walk_rewind(&object); lull_walk_next(&object);) {
        size_t key = key_of(&object);
        if (key - first_key >= batch->length)
            continue;
        struct tally *tally = &batch->tallies[key - first_key];
        tally->key = key;
        tally->bytes += object_bytes(&object);
        if (!tally->count++)
            tally->example = object.start;
    }
}

static bool comes_before(const struct tally *a, const struct tally *b)
{
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->key < b->key;
}

static void offer_line(struct page *page, const struct tally *tally)
{
    if (page->length == PAGE_LINES && !comes_before(tally, &page->lines[PAGE_LINES - 1]))
        return;
    page->length = min_of(page->length + 1, PAGE_LINES);
    size_t at = page->length - 1;
    for (; at && comes_before(tally, &page->lines[at - 1]); at--)
        copy_bytes(&page->lines[at], &page->lines[at - 1], sizeof *tally);
    copy_bytes(&page->lines[at], tally, sizeof *tally);
}

static void fill_page(struct page *page, struct batch *batch, const struct tally *printed)
{
    page->length = 0;
    for (size_t key = 0; key != SIZE_MAX; key = key_in_use(key + batch->length)) {
        count_batch(batch, key);
        for (size_t i = 0; i < batch->length; i++) {
            if (batch->tallies[i].count && comes_before(printed, &batch->tallies[i]))
                offer_line(page, &batch->tallies[i]);
        }
    }
}

static void print_tally(const struct lull_sink *sink, const struct tally *tally)
{
    struct object example = object_at(tally->example);
    lull_print(sink, "%10zu %10zu  %-24s %p\n", (size_t)tally->bytes, (size_t)tally->count,
               lull_walk_type_name(&example), address_of(tally->example));
}

/* Returns the bytes in all of them. */
static size_t print_types(const struct lull_sink *sink, struct batch *batch)
{
    struct tally printed;
    printed.bytes = SIZE_MAX;
    printed.key = 0;
    size_t bytes = 0;
    size_t count = 0;
    struct page page;
    do {
        fill_page(&page, batch, &printed);
        for (size_t i = 0; i < page.length; i++) {
            copy_bytes(&printed, &page.lines[i], sizeof printed);
            print_tally(sink, &printed);
            bytes += printed.bytes;
            count += printed.count;
        }
    } while (page.length == PAGE_LINES);
    lull_print(sink, "%10zu %10zu  in all\n", bytes, count);
    return bytes;
}

lull_status lull_print_objects(const struct lull_sink *sink)
{
    if (!is_sink(sink))
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    lull_world_stop();
    const struct marker *marker = &lull_marker;
    size_t spare = (size_t)((char *)marker->limit - (char *)marker->top) / sizeof(struct tally);
    struct tally least[LEAST_BATCH];
    struct batch batch = {spare > LEAST_BATCH ? (struct tally *)marker->top : least,
                          max_of(spare, LEAST_BATCH), SIZE_MAX};

    lull_print(sink, "     bytes      count  type                     example\n");
    size_t bytes = print_types(sink, &batch);
    struct lull_stats stats;
    lull_get_stats(&stats);
    lull_print(sink, "%10zu             in raw pages, reserves, finalizer queues and records\n",
               stats.used - min_of(bytes, stats.used));
    lull_world_resume();
    lull_unlock();
    return LULL_OK;
}
