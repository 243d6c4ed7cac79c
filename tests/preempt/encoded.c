/* The operations on encoded pointers, which no scan of a context can recognise. */
#include "cast.h"

#include <lull/encoded.h>

#define BEFORE_AND_IN_MARKING \
    (IN(RESTING) | IN(FIRST_ROUND) | WHEN(STRICT, IN(SECOND_ROUND)) | WHEN(SEALED, IN(FIRST_ROUND)))

struct page_table {
    uintptr_t entries[2];
};

static const struct lull_encoding halved = {
    .mask = ~(uintptr_t)1, .shift = 1, .tag_mask = 1, .tag = 1};
static const struct lull_field page_table_fields[] = {
    LULL_ENCODED(struct page_table, entries, &halved)};
static const struct lull_type page_table_type = {LULL_LAYOUT(struct page_table, page_table_fields)};

static struct page_table *page_table; /* no root */

static void make_page_table(void)
{
    page_table = lull_new(&page_table_type);
    store(&scene.guarded.table, (struct cell *)page_table);
}

static void store_encoded(void)
{
    succeeds(lull_store_encoded(&page_table->entries[1], &halved, take_gift(), 0));
}

static void store_and_shade(void)
{
    struct cell *volatile gift = take_gift();
    *(volatile uintptr_t *)&page_table->entries[1] = (uintptr_t)gift >> 1 | 1;
    lull_shade_object(gift);
}

static void hide_subject_in_entry(void)
{
    make_page_table();
    succeeds(lull_store_encoded(&page_table->entries[1], &halved, make(SUBJECT, AS_DATA, 1), 0));
}

/* To a place that a scan comes to first. */
static void move_entry(void)
{
    void *subject = lull_load_encoded(&page_table->entries[1], &halved);
    *(volatile uintptr_t *)&page_table->entries[1] = 0;
    succeeds(lull_store_encoded(&page_table->entries[0], &halved, subject, 0));
}

const struct operation encoded_operations[] = {
    {"store-encoded", store_encoded, BEFORE_AND_IN_MARKING, .furnish = make_page_table},
    {"shade-object", store_and_shade, IN(RESTING) | IN(FIRST_ROUND), .furnish = make_page_table},
    {"move-encoded", move_entry, IN(RESTING), .furnish = hide_subject_in_entry},
    {0},
};
