/* Copying survivors, and deciding what becomes of the regions that they leave or stay in. */
#include "collection.h"

/* Bump-allocates the copies, from the top of one free block at a time. Meanwhile that is a reserved
 * block, in no list. */
struct copy_allocator {
    struct cursor *cursor;
    struct lull_buffer buffer;
};

static void release_copy_buffer(struct copy_allocator *allocator)
{
    struct lull_buffer *buffer = &allocator->buffer;
    if (buffer->room)
        lull_list(buffer->bank, buffer->start, buffer->start + buffer->room);
    buffer->room = 0;
}

/* Promotion fills old regions before it takes new ones. An age of 0 stands for old. */
static bool next_destination(struct collection *collection, struct cursor *cursor, unsigned age,
                             size_t granules)
{
    struct regions *all = collection->scan.all;
    bool small = fits_most_free_blocks(all, granules);
    struct region *region = !age && small ? lull_roomy_region(all, true) : NULL;
    bool exhausted = true;
    if (!region &&
        (region = lull_region_take(all, age ? LULL_ROLE_SURVIVOR : LULL_ROLE_OLD, true))) {
        region->age = (uint8_t)age;
        exhausted = small;
    }
    if (!region && !age)
        region = lull_roomy_region(all, true);
    if (region)
        lull_cursor_move(all, cursor, region, exhausted);
    collection->scan.work += 2 * REGION_WORK + region_granules(all) / ROW_GRANULES;
    return region;
}

static granule allocate_copy(struct collection *collection, struct copy_allocator *allocator,
                             unsigned age, size_t granules)
{
    struct regions *all = collection->scan.all;
    if (!allocator->buffer.room || allocator->buffer.room < granules) {
        release_copy_buffer(allocator);
        struct extent block;
        while (!lull_cursor_find(all, allocator->cursor, granules, &block)) {
            if (!next_destination(collection, allocator->cursor, age, granules))
                return 0;
        }
        allocator->buffer.bank = allocator->cursor->region->zone->bank;
        allocator->buffer.start = block.start;
        allocator->buffer.room = block.end - block.start;
        lull_unlist(allocator->buffer.bank, block.start, block.end);
        plane_set(&row_of(allocator->buffer.bank, block.start)->black, bit_of(block.start));
        collection->scan.work += 2 * REGION_FREE_BLOCK_WORK;
    }

    granule start = lull_bump(&allocator->buffer, granules);
    DEBUG_HOOK(lull_debug_take(start, granules, NO_OBJECT)); /* its fence is copied with it */
    if (!allocator->buffer.room) /* it takes the place of the reserved block */
        plane_clear(&row_of(allocator->buffer.bank, start)->black, bit_of(start));
    block_begin(allocator->buffer.bank, start, REGION_OWNER, TYPED);
    if (UNLIKELY(granules >= TILE_GRANULES)) {
        block_index(allocator->buffer.bank, start, start + granules);
        lull_block_index_inside(allocator->buffer.bank, start, start, start + granules);
    }
    return start;
}

static void copy_granules(granule to, granule from, size_t granules)
{
    volatile any_word *target = address_of(to); /* volatile, or the loop becomes a call */
    const any_word *source = address_of(from);
    do {
        target[0] = source[0];
        target[1] = source[1];
        target += 2;
        source += 2;
    } while (--granules);
}

/* False if there is no room for it. */
static bool move_object(struct collection *collection, struct region *region,
                        struct copy_allocator *allocator, unsigned age, granule start)
{
    struct regions *all = collection->scan.all;
    struct bank *bank = region->zone->bank;
    granule end = block_end(bank, start);
    struct contents contents = type_word_read(&lull_types, start, end);
    if (!contents.type || !contents.type->movable)
        return true;
    granule copy = allocate_copy(collection, allocator, age, end - start);
    if (!copy)
        return false;

    copy_granules(copy, start, end - start);
    *type_word_of(copy + (end - start)) = type_word_seal(copy, (uint16_t)*type_word_of(end));
    *type_word_of(end) = forwarding_word(start);
    *(any_word *)address_of(start) = copy;
    region->forwarded = true;

    if (lull_marking)
        lull_marks_follow(bank, start, allocator->buffer.bank, copy);
    if (cards_in(all, RECORDED))
        lull_records_move(all, region->zone, start, copy);
    if (contents.shape & HAS_WEAK_FIELDS)
        (*lull_types.watch)(address_of(copy));
    region->live -= (uint32_t)(end - start);
    collection->copied += end - start;
    collection->promoted += !age && is_young(region) ? end - start : 0;
    collection->scan.work += COPY_WORK + (end - start) * 3 / 4;
    return true;
}

static void evacuate_region(struct collection *collection, struct region *region,
                            struct copy_allocator *allocator, unsigned age)
{
    const struct regions *all = collection->scan.all;
    const struct bank *bank = region->zone->bank;
    for (granule at = region->start; region->live && at < region_end(all, region);
         at += ROW_GRANULES) {
        const struct row *row = row_of(bank, at);
        word due = row->black & row->kind_exact & row->kind_scan;
        for (due &= due ? ~pins_in_row(all, region, at) : 0; due; due &= due - 1) {
            if (!move_object(collection, region, allocator, age, at + lowest_bit(due))) {
                collection->short_of_room = true;
                return;
            }
        }
        collection->scan.work++;
    }
}

/* Copying a nearly full region gains little, and an old one with a pin in it nothing. */
static bool is_worth_evacuating(const struct collection *collection, const struct region *region)
{
    const struct regions *all = collection->scan.all;
    if (!region->movable || !region->live || all_is_pinned(all, region) || collection->in_vain)
        return false;
    return all->config.stress || collection->compacts ||
           (region->live < region_granules(all) / 4 * 3 && (is_young(region) || !region->entries));
}

static unsigned next_age(const struct regions *all, const struct region *region, bool promotes_all)
{
    unsigned age = region->role == LULL_ROLE_EDEN ? 1 : region->age + 1U;
    return promotes_all || !is_young(region) || age >= all->config.promotion_age ? 0 : age;
}

/* The role of a region with what stays in it. A sparse one would waste its free blocks if it were
 * old, so it stays young for one collection more; if eden uses it meanwhile, its age starts again.
 * An old region of fixed objects becomes young, which is why it was collected. */
static void choose_role(struct collection *collection, struct region *region, bool promotes_all)
{
    const struct regions *all = collection->scan.all;
    bool was_young = is_young(region);
    unsigned age = region->role == LULL_ROLE_SURVIVOR ? region->age + 1U : 1;
    bool stays_young =
        was_young ? age < all->config.promotion_age + is_sparse(all, region) : !region->movable;

    region->entries = 0;
    if (!region->live || (stays_young && !promotes_all)) {
        region->role = LULL_ROLE_SURVIVOR;
        region->age = (uint8_t)age;
    } else {
        collection->promoted += was_young ? region->live : 0;
        region->role = LULL_ROLE_OLD;
        region->stuck |= !was_young && !collection->in_vain;
    }
}

/* One destination age at a time, so that one copy allocator serves them all. */
void lull_collection_evacuate(struct collection *collection)
{
    ASSERT_LOCKED();
    struct scan *scan = &collection->scan;
    struct regions *all = scan->all;
    size_t budget = spare_budget(collection->budget, collection->root_work);
    size_t traced = scan->work - collection->root_work;
    size_t left = budget - min_of(2 * traced + collection->reclaim_work + budget / 8, budget);
    bool promotes_all = 3 * traced > budget; /* these survivors would cost too much next time */
    size_t ends_at = scan->work + left;

    size_t before = scan->work;
    for (unsigned age = 0; age < all->config.promotion_age; age++) {
        struct cursor survivors;
        struct copy_allocator allocator;
        survivors.region = NULL;
        allocator.cursor = age ? &survivors : &all->promoting;
        allocator.buffer.bank = NULL;
        allocator.buffer.start = allocator.buffer.room = 0;
        for (struct region *each = collection->regions; each; each = each->next) {
            if (!each->live || next_age(all, each, promotes_all) != age ||
                !is_worth_evacuating(collection, each))
                continue;
            if (scan->work + each->live / 16 * all->costs.copy <= ends_at)
                evacuate_region(collection, each, &allocator, age);
            else
                collection->short_of_time = true;
        }
        release_copy_buffer(&allocator);
        lull_cursor_move(all, &survivors, NULL, false);
    }
    collection->copy_work = scan->work - before;

    for (struct region *each = collection->regions; each; each = each->next)
        choose_role(collection, each, promotes_all);
}
