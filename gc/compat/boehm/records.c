/* Hash tables of finalizers and links, by address. */
#include "../../trace/barrier.h"
#include "boehm.h"

enum {
    LEAST_BUCKETS = 8
};

static struct record **bucket_of(const struct records *records, GC_hidden_pointer key)
{
    return &records->buckets[(key >> 3 ^ key >> 8 ^ key >> 17) & (records->size - 1)];
}

/* The pointer to that record, or the NULL that ends its chain. */
static struct record **place_of(const struct records *records, const void *key)
{
    struct record **place = bucket_of(records, GC_HIDE_POINTER(key));
    while (*place && (*place)->key != GC_HIDE_POINTER(key))
        place = &(*place)->next;
    return place;
}

struct record *lull_gc_find(const struct records *records, const void *key)
{
    return records->count ? *place_of(records, key) : NULL;
}

struct record *lull_gc_take(struct records *records, const void *key)
{
    ASSERT_LOCKED();
    struct record *record = lull_gc_find(records, key);
    if (record) {
        *place_of(records, key) = record->next;
        lull_shade((word)record->next); /* for strict mode */
        records->count--;
    }
    return record;
}

void lull_gc_insert(struct records *records, struct record *record)
{
    ASSERT_LOCKED();
    struct record **bucket = bucket_of(records, record->key);
    record->next = *bucket;
    *bucket = record;
    lull_scan_again(record); /* for strict mode: it was filled and linked without the barrier */
    records->count++;
}

static void rehash(struct records *records, struct record **buckets, size_t size)
{
    struct record **old = records->buckets;
    size_t old_size = records->size;
    records->buckets = buckets;
    records->size = size;
    records->count = 0;
    for (size_t i = 0; i < old_size; i++) {
        while (old[i]) {
            struct record *record = old[i];
            old[i] = record->next;
            lull_gc_insert(records, record);
        }
    }
}

/* A table that cannot grow just gets slower. */
struct record *lull_gc_prepare(struct records *records, const void *key)
{
    gc_lock();
    size_t size = max_of(2 * records->size, LEAST_BUCKETS);
    bool full = records->count >= records->size;
    lull_unlock();
    struct record **buckets = full ? lull_alloc(size * sizeof *buckets) : NULL;
    gc_lock();
    if (buckets && size > records->size)
        rehash(records, buckets, size);
    lull_unlock();

    struct record *record = records->size ? lull_alloc(sizeof *record) : NULL;
    if (record)
        record->key = GC_HIDE_POINTER(key);
    return record;
}

void lull_gc_filter(struct records *records, bool (*keep)(struct record *record))
{
    ASSERT_LOCKED();
    for (size_t i = 0; i < records->size; i++) {
        for (struct record **place = &records->buckets[i]; *place;) {
            struct record *record = *place;
            struct record *next = record->next; /* `keep` may put it on another list */
            if (keep(record)) {
                place = &record->next;
            } else {
                *place = next;
                records->count--;
            }
        }
    }
}
