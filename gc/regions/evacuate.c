/* Copying survivors, and deciding what becomes of the regions that they leave or stay in. */
#include "collection.h"

/* Fills one hole at a time from the top. Meanwhile the hole is held. */
struct mover {
    struct cursor *cursor;
    struct bank *bank;
    struct extent hole;
};

static void put_hole_back(struct regions *all, struct mover *mover)
{
    if (mover->hole.start < mover->hole.end)
        lull_list(mover->bank, &all->seam.holes, mover->hole.start, mover->hole.end);
    mover->hole.start = mover->hole.end = 0;
}

/* Promotion fills old regions before it takes new ones. An age of 0 stands for old. */
static bool next_destination(struct collection *collection, struct cursor *cursor, unsigned age,
                             size_t granules)
{
    struct regions *all = collection->scan.all;
    bool small = fits_most_holes(all, granules);
    struct region *region = !age && small ? lull_roomy_region(all, true) : NULL;
    bool spent = true;
    if (!region &&
        (region = lull_region_take(all, age ? LULL_ROLE_SURVIVOR : LULL_ROLE_OLD, true))) {
        region->age = (uint8_t)age;
        spent = small;
    }
    if (!region && !age)
        region = lull_roomy_region(all, true);
    if (region)
        lull_cursor_move(all, cursor, region, spent);
    collection->scan.work += 2 * REGION_WORK + region_granules(all) / ROW_GRANULES;
    return region;
}

static granule take_place(struct collection *collection, struct mover *mover, unsigned age,
                          size_t granules)
{
    struct regions *all = collection->scan.all;
    if (!mover->bank || mover->hole.end - mover->hole.start < granules) {
        put_hole_back(all, mover);
        struct extent hole;
        while (!lull_cursor_find(all, mover->cursor, granules, &hole)) {
            if (!next_destination(collection, mover->cursor, age, granules))
                return 0;
        }
        mover->bank = mover->cursor->region->zone->bank;
        mover->hole.start = hole.start;
        mover->hole.end = hole.end;
        lull_holes_remove(&all->seam.holes, hole.start, hole.end);
        plane_set(&row_of(mover->bank, hole.start)->black, bit_of(hole.start));
        collection->scan.work += 2 * REGION_HOLE_WORK;
    }

    granule start = mover->hole.end -= granules;
    DEBUG_HOOK(lull_debug_take(start, granules, HOLE)); /* its fence comes with it */
    plane_clear(&row_of(mover->bank, start)->black, bit_of(start));
    word saved = mask_here();
    chunk_begin(mover->bank, start, REGION_OWNER, TYPED);
    unmask_here(saved);
    if (UNLIKELY(granules >= TILE_GRANULES)) {
        chunk_note(mover->bank, start, start + granules);
        lull_chunk_note_inside(mover->bank, start, start + granules);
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
static bool move_object(struct collection *collection, struct region *region, struct mover *mover,
                        unsigned age, granule start)
{
    struct regions *all = collection->scan.all;
    struct bank *bank = region->zone->bank;
    granule end = chunk_end(bank, start);
    struct contents contents = type_word_read(&lull_core->types, start, end);
    if (!contents.type || !contents.type->movable || is_pinned(all, region, start))
        return true;
    granule copy = take_place(collection, mover, age, end - start);
    if (!copy)
        return false;

    copy_granules(copy, start, end - start);
    *type_word_of(copy + (end - start)) = type_word_seal(copy, (uint16_t)*type_word_of(end));
    *type_word_of(end) = forwarding_word(start);
    *(any_word *)address_of(start) = copy;
    region->forwarded = true;

    if (lull_marking)
        lull_marks_follow(bank, start, mover->bank, copy);
    if (cards_in(all, NOTED))
        lull_notes_follow(all, region->zone, start, copy);
    if (contents.shape & HAS_WEAK_FIELDS) {
        word saved = mask();
        lull_rowset_add(&mover->bank->weak_rows, row_number(mover->bank, copy));
        unmask(saved);
    }
    region->live -= (uint32_t)(end - start);
    collection->copied += end - start;
    collection->promoted += !age && is_young(region) ? end - start : 0;
    collection->scan.work += COPY_WORK + (end - start) * 3 / 4;
    return true;
}

static void empty_region(struct collection *collection, struct region *region, struct mover *mover,
                         unsigned age)
{
    const struct regions *all = collection->scan.all;
    const struct bank *bank = region->zone->bank;
    for (granule at = region->start; region->live && at < region_end(all, region);
         at += ROW_GRANULES) {
        const struct row *row = row_of(bank, at);
        for (word due = row->black & row->exact & row->scan; due; due &= due - 1) {
            if (!move_object(collection, region, mover, age, at + lowest_bit(due))) {
                collection->short_of_room = true;
                return;
            }
        }
        collection->scan.work++;
    }
}

/* Copying a nearly full region gains little, and an old one with a pin in it nothing. */
static bool is_worth_emptying(const struct collection *collection, const struct region *region)
{
    const struct regions *all = collection->scan.all;
    if (!region->movable || !region->live || all_is_pinned(all, region) || collection->in_vain)
        return false;
    return all->config.stress || collection->compacts ||
           (region->live < region_granules(all) / 4 * 3 && (is_young(region) || !region->entries));
}

static unsigned next_age(const struct regions *all, const struct region *region, bool hurries)
{
    unsigned age = region->role == LULL_ROLE_EDEN ? 1 : region->age + 1U;
    return hurries || !is_young(region) || age >= all->config.promotion_age ? 0 : age;
}

/* A sparse region would waste its holes if it were old, so it stays young for one collection more.
 * If eden uses it meanwhile, it starts again. An old one of fixed objects was taken for just that.
 */
static void choose_role(struct collection *collection, struct region *region, bool hurries)
{
    const struct regions *all = collection->scan.all;
    bool was_young = is_young(region);
    unsigned age = region->role == LULL_ROLE_SURVIVOR ? region->age + 1U : 1;
    bool stays_young =
        was_young ? age < all->config.promotion_age + is_sparse(all, region) : !region->movable;

    region->entries = 0;
    if (!region->live || (stays_young && !hurries)) {
        region->role = LULL_ROLE_SURVIVOR;
        region->age = (uint8_t)age;
    } else {
        collection->promoted += was_young ? region->live : 0;
        region->role = LULL_ROLE_OLD;
        region->stuck |= !was_young && !collection->in_vain;
    }
}

/* One age at a time, so that one mover serves them all. */
void lull_collection_evacuate(struct collection *collection)
{
    struct scan *scan = &collection->scan;
    struct regions *all = scan->all;
    size_t budget = spare_budget(collection->budget, collection->root_work);
    size_t traced = scan->work - collection->root_work;
    size_t left = budget - min_of(2 * traced + collection->reclaim_work + budget / 8, budget);
    bool hurries = 3 * traced > budget; /* these survivors would cost too much next time */
    size_t ends_at = scan->work + left;

    size_t before = scan->work;
    for (unsigned age = 0; age < all->config.promotion_age; age++) {
        struct cursor survivors;
        struct mover mover;
        survivors.region = NULL;
        mover.cursor = age ? &survivors : &all->promoting;
        mover.bank = NULL;
        mover.hole.start = mover.hole.end = 0;
        for (struct region *each = collection->regions; each; each = each->next) {
            if (!each->live || next_age(all, each, hurries) != age ||
                !is_worth_emptying(collection, each))
                continue;
            if (scan->work + each->live / 16 * all->costs.copy <= ends_at)
                empty_region(collection, each, &mover, age);
            else
                collection->short_of_time = true;
        }
        put_hole_back(all, &mover);
        lull_cursor_move(all, &survivors, NULL, false);
    }
    collection->copy_work = scan->work - before;

    for (struct region *each = collection->regions; each; each = each->next)
        choose_role(collection, each, hurries);
}
