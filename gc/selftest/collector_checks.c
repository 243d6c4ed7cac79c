/* Checks of the collector itself, as this compiler built it for this CPU. A stale word on the stack
 * may keep a few objects, so those about reclaiming ask only for most. */
#include "../heap/granule.h"
#include "check.h"
#include "objects.h"

static const char *memory_is_zeroed(struct trial *trial)
{
    (void)trial;
    for (size_t size = 0; size < 200; size += 7) {
        volatile unsigned char *bytes = lull_alloc(size);
        if (!bytes)
            return lull_advice_on_no_memory;
        if ((word)bytes % GRANULE_BYTES || lull_size((void *)bytes) < size)
            return "an object is misaligned or too short";
        for (size_t i = 0; i < size; i++) {
            if (bytes[i])
                return "a new object is not zero: something else writes to the heap's RAM";
            bytes[i] = 0xFF;
        }
        lull_free((void *)bytes);
    }
    return NULL;
}

static const char *interior_pointers_keep(struct trial *trial)
{
    (void)trial;
    size_t last_offset = GRANULE_BYTES - !lull_selftest_has_spare_byte();
    for (size_t offset = 0; offset < 3; offset++) {
        void **slots = lull_alloc(SAMPLE * sizeof *slots);
        if (!lull_selftest_fill(slots, offset < 2 ? offset : last_offset))
            return lull_advice_on_no_memory;
        lull_collect();
        if (lull_selftest_count_objects((const any_word *)slots, 1) != SAMPLE)
            return lull_advice_on_loss;
    }
    return NULL;
}

static const char *pointer_free_is_not_scanned(struct trial *trial)
{
    (void)trial;
    return lull_selftest_nothing_keeps(lull_alloc_data(SAMPLE * sizeof(word)), 1);
}

static const char *long_list_survives(struct trial *trial)
{
    (void)trial;
    size_t length = lull_selftest_cells_to_use();
    struct cell *list = lull_selftest_make_list(length);
    if (!list)
        return lull_advice_on_no_memory;
    lull_collect();
    return lull_selftest_list_is_whole(list, length) ? NULL : lull_advice_on_loss;
}

NOINLINE static lull_status exhaust(void)
{
    void **volatile chain = NULL;
    for (size_t size = lull_selftest_stats()->free / 4; size >= sizeof(void *); size /= 2) {
        for (void **link; (link = lull_alloc(size)); chain = link)
            *link = chain;
    }
    lull_status why = lull_take_error();
    for (void **next; chain; chain = next) { /* so that a stale word keeps one link, not all */
        next = *chain;
        *chain = NULL;
    }
    return why;
}

static const char *exhaustion_is_survived(struct trial *trial)
{
    if (!trial->own_heap)
        return skip(trial, "the heap is in use");
    lull_status why = exhaust();
    if (why != LULL_NO_MEMORY && why != LULL_FRAGMENTED)
        return "a full heap did not say so";
    lull_scrub_stack();
    return lull_alloc(8 * sizeof(word)) ? NULL : lull_advice_on_garbage;
}

const struct check lull_collector_checks[] = {
    {"new objects are aligned and zero", memory_is_zeroed},
    {"a pointer into or just past an object keeps it", interior_pointers_keep},
    {"addresses in data objects keep nothing", pointer_free_is_not_scanned},
    {"a long list survives", long_list_survives},
    {"a full heap gives NULL and recovers", exhaustion_is_survived},
    {NULL, NULL},
};
