/* The commonest slow allocations, with all that they do not need left out. */
#include "take_quickly.h"

void *lull_take_quickly(size_t granules, enum kind kind)
{
    struct request request;
    request_init(&request, granules, kind);
    request.sparing = true;
    granule start = lull_take_from_pool(&request);
    if (start)
        pool_count(granules, 0);
    return as_address(address_of(start));
}

static size_t extend_into_wilderness(struct bank *bank, granule start, size_t more)
{
    if (start != bank->wild.end || length_of(bank->wild) <= lull_pool.kept + more ||
        start - more <= bank->untouched.end + LONGEST_BUFFER)
        return 0;
    block_index(bank, bank->wild.start, bank->wild.end -= more);
    return more;
}

static size_t extend_into_listed(struct bank *bank, size_t size_class, granule start, size_t more)
{
    struct free_lists *lists = &bank->lists[SMALL_SIDE];
    const granule gap = lists->first[size_class];
    const size_t length = first_length(lists, size_class);
    if (gap + length != start)
        return 0;
    free_list_remove_first(lists, gap, size_class);
    more = min_of(more, length);
    if (more < length) {
        free_list_insert_in(lists, gap, length - more, small_side_class(lists, length - more));
        block_index(bank, gap, start - more);
    }
    lists->granules -= more;
    return more;
}

bool lull_buffer_extend(size_t granules)
{
    ASSERT_LOCKED();
    struct bank *bank = lull_pool.banks;
    const granule old = lull_buffer.start;
    const size_t room = ACQUIRE(lull_buffer.room);
    size_t more = lull_pool.buffer_limit - room;
    if (!LISTS_KNOW_LENGTHS || !room || room > granules || lull_buffer.bank != bank || bank->use ||
        lull_pool.buffer_limit < 4 * granules || granules >= bank->large)
        return false;
    const struct free_lists *lists = &bank->lists[SMALL_SIDE];
    unsigned size_class =
        lists->granules ? next_size_class(lists, lull_short_classes[granules]) : 0;
    more = size_class ? extend_into_listed(bank, size_class, old, more)
                      : extend_into_wilderness(bank, old, more);
    if (!more)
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
