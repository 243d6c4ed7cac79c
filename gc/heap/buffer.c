#include "buffer.h"

struct lull_buffer lull_buffer;

static void index_buffer(const struct bank *bank, granule start, size_t room)
{
    if (SEVERAL_CPUS && room)
        block_index(bank, start, start + room);
}

NOINLINE void lull_buffer_fill(struct lull_buffer *buffer, struct bank *bank, granule start,
                               size_t room)
{
    ASSERT_LOCKED();
    DEBUG_HOOK(lull_debug_reserve(start, room));
    index_buffer(bank, start, room);
    for (granule at = row_start(start); at < start + room; at += ROW_GRANULES)
        set_owner(bank, at, owner_of(bank, start)); /* for the objects to come */

    word saved = mask();
    struct bank *old_bank = buffer->bank;
    granule old = buffer->start;
    size_t left = buffer->room;
    buffer->bank = bank;
    buffer->start = start;
    RELEASE(buffer->room, room);
    unmask(saved);

    DEBUG_HOOK(lull_debug_reserve(old, left));
    pool_count(room, left);
    index_buffer(old_bank, old, left);
    if (left)
        lull_release(old_bank, old);
}

void *lull_try_buffer(struct lull_buffer *named, size_t granules, enum kind kind, bool vetted)
{
    return inline_try_buffer(named, granules, kind, vetted);
}

size_t lull_buffered_granules(void)
{
    size_t granules = 0;
    word saved = exclude_other_cpus(); /* or one that a CPU is just retiring could count twice */
    for (const struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        granules += ACQUIRE(buffer_of(cpu)->room);
        granules += SEVERAL_CPUS ? ACQUIRE(retired_buffer_of(cpu)->room) : 0;
    }
    admit_other_cpus(saved);
    for (uint8_t owner = 1; is_hooked(HOOK_FIND_SPACE) && owner <= LAST_SPACE; owner++) {
        const struct space *space = lull_space_of(owner);
        for (size_t i = 0; space && i < space->buffer_count; i++)
            granules += ACQUIRE(space->buffers[i].room);
    }
    return granules;
}

static bool is_buffer(const struct lull_buffer *buffer, granule start)
{
    return ACQUIRE(buffer->room) && buffer->start == start;
}

bool lull_block_is_unused(const struct bank *bank, granule start)
{
    if (block_is_free(bank, start))
        return true;
    const struct space *space = space_at(bank, start);
    for (size_t i = 0; space && i < space->buffer_count; i++) {
        if (is_buffer(&space->buffers[i], start))
            return true;
    }
    for (const struct cpu *cpu = first_cpu(); !space && cpu; cpu = next_cpu(cpu)) {
        if (is_buffer(buffer_of(cpu), start) ||
            (SEVERAL_CPUS && is_buffer(retired_buffer_of(cpu), start)) ||
            (cpu->in_callback && cpu->hidden_room && buffer_of(cpu)->start == start))
            return true;
    }
    return false;
}
