/* The commonest slow allocations, with all that they do not need left out. */
#include "take_quickly.h"

void *lull_take_quickly(size_t granules, enum kind kind, bool sparing)
{
    struct request request;
    request_init(&request, granules, kind);
    request.sparing = sparing;
    granule start = lull_take_from_pool(&request);
    if (start)
        pool_count(granules, 0);
    return as_address(address_of(start));
}

static size_t extend_into_wilderness(struct bank *bank, granule start, size_t more)
{
    if (start != bank->wild.end ||
        length_of(bank->wild) <= (lull_pool.refills_quickly ? 0 : lull_pool.kept) + more ||
        start - more <= bank->untouched.end + LONGEST_BUFFER)
        return 0;
    block_index(bank, bank->wild.start, bank->wild.end -= more);
    return more;
}

void *lull_take_wild(size_t granules, enum kind kind)
{
    struct bank *bank = lull_pool.quick;
    if (bank->lists[SMALL_SIDE].in_use[64 / WORD_BITS] ||
        !extend_into_wilderness(bank, bank->wild.end, granules))
        return NULL;
    const granule start = bank->wild.end;
    lull_pool.free -= granules;
    lull_pool.passed_over = bank->lists[SMALL_SIDE].granules;
    set_owner(bank, start, POOL_OWNER);
    block_be_born(bank, start, kind, false);
    return as_address(address_of(start));
}

static size_t extend_into_listed(struct bank *bank, granule gap, size_t size_class, granule start,
                                 size_t more)
{
    struct free_lists *lists = &bank->lists[SMALL_SIDE];
    const size_t length = start - gap;
    free_list_remove_from(lists, gap, size_class);
    more = min_of(more, length);
    if (more < length) {
        free_list_insert_in(lists, gap, length - more, small_side_class(lists, length - more));
        block_index(bank, gap, start - more);
    }
    lists->granules -= more;
    return more;
}

/* Only into the block that a new buffer would be cut from, unless that matters less than time. */
static size_t extend_downwards(struct bank *bank, granule start, size_t more, size_t granules)
{
    const struct free_lists *lists = &bank->lists[SMALL_SIDE];
    unsigned size_class =
        lists->granules ? next_size_class(lists, lull_short_classes[granules]) : 0;
    if (!size_class)
        return extend_into_wilderness(bank, start, more);
    granule gap = lists->first[size_class];
    if (gap + first_length(lists, size_class) == start)
        return extend_into_listed(bank, gap, size_class, start, more);
    if (!lull_pool.refills_quickly || start <= bank->wild.end)
        return 0;
    gap = lull_block_around(bank, start - 1);
    if (gap <= bank->wild.end || !block_is_free(bank, gap) || owner_of(bank, gap) != POOL_OWNER)
        return 0;
    return extend_into_listed(bank, gap, small_side_class(lists, start - gap), start, more);
}

bool lull_buffer_extend(size_t granules)
{
    ASSERT_LOCKED();
    struct bank *bank = lull_pool.quick;
    const granule old = lull_buffer.start;
    const size_t room = ACQUIRE(lull_buffer.room);
    size_t more = lull_pool.buffer_limit - room;
    if (!LISTS_KNOW_LENGTHS || !room || room > granules || lull_buffer.bank != bank || bank->use ||
        lull_pool.buffer_limit <= granules + room || granules >= bank->large)
        return false;
    if (!(more = extend_downwards(bank, old, more, granules)))
        return false;

    const granule start = old - more;
    for (granule at = row_start(start); at < old; at += ROW_GRANULES)
        set_owner(bank, at, POOL_OWNER);
    word saved = mask();
    struct row *row = row_of(bank, start);
    row->grey |= bit_of(start);
    row->black |= bit_of(start);
    row = row_of(bank, old);
    row->grey &= ~bit_of(old);
    row->black &= ~bit_of(old);
    lull_buffer.start = start;
    lull_buffer.room += more;
    unmask(saved);
    lull_pool.free -= more;
    pool_count(more, 0);
    return true;
}

bool lull_touch_ahead(void)
{
    struct bank *bank = lull_pool.quick;
    if (!bank->untouched.end || bank->wild.end > bank->untouched.end + 3 * LONGEST_BUFFER)
        return false;
    lull_bank_touch(bank, false);
    return true;
}
