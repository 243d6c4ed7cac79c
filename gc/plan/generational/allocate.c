/* Making typed objects in regions. In order of preference, one goes into a free block of a young
 * region, a new eden region, a free block of an old region of its kind, any free block of a region,
 * and the pool. */
#include "../../trace/typed.h"
#include "policy.h"

enum {
    /* The pacer may ask for shorter buffers, which would cost more than they gain. */
    LEAST_BUFFER = 32
};

bool lull_regions_new(struct extension *self, void *event)
{
    if (lull_port_in_handler() || in_callback() || lull_pool.unbuffered)
        return false;
    struct typed_request *typed = event;
    const struct type_slot *slot = typed->slot;
    struct lull_buffer *buffer = &((struct regions *)self)->buffers[slot->type->movable];
    __asm__("" : "+r"(buffer)); /* or each member's address is worked out anew */
    if (!is_made_in_one_step(slot->type, slot->shape) || slot->shape & LEADS_OUTWARD)
        return false;
    typed->object = try_buffer_typed(buffer, slot, granules_for_typed(slot->type->size));
    return true;
}

/* Cuts the object from the top of a free block, and an allocation buffer from below it. */
static granule cut_from(struct regions *all, const struct region *region, struct extent block,
                        const struct request *request)
{
    ASSERT_LOCKED();
    struct bank *bank = region->zone->bank;
    granule start = block.end - request->granules;
    size_t room = request->buffer ? max_of(lull_pool.buffer_limit, LEAST_BUFFER) : 0;
    room = min_of(min_of(room, start - block.start), min_of(all->eden_size, TILE_GRANULES - 1));
    granule buffer_start = start - room;

    lull_unlist(bank, block.start, block.end);
    DEBUG_HOOK(lull_debug_take(start, request->granules, request->kind));
    block_index(bank, start, block.end);
    lull_block_begin(bank, start, REGION_OWNER, request->kind);
    if (room)
        lull_block_begin(bank, buffer_start, REGION_OWNER, NO_OBJECT);
    if (block.start < buffer_start)
        lull_list(bank, block.start, buffer_start);
    if (room)
        lull_buffer_fill(request->buffer, bank, buffer_start, room);
    if (is_young(region))
        all->eden_used += block.end - buffer_start;
    lull_policy_count(all, block.end - buffer_start);
    return start;
}

static struct region *next_region(struct regions *all, size_t granules, bool movable)
{
    if (all->pretenures && !all->config.stress) {
        struct region *old =
            fits_most_free_blocks(all, granules) ? lull_roomy_region(all, movable) : NULL;
        all->starved[movable] = !old && !(old = lull_region_take(all, LULL_ROLE_OLD, movable));
        return old;
    }
    struct region *region = all->spare[movable];
    if (!region || !fits_most_free_blocks(all, granules)) {
        region = lull_region_take(all, LULL_ROLE_EDEN, movable);
        all->starved[movable] = !region;
        all->desperate &= !region;
    }
    if (region || (region = all->spare[movable])) {
        region->role = LULL_ROLE_EDEN;
        return region;
    }
    return fits_most_free_blocks(all, granules) ? lull_roomy_region(all, movable) : NULL;
}

static bool has_old_regions(const struct regions *all, bool movable)
{
    return all->old[movable][FULL] || lull_roomy_region(all, movable);
}

/* A fixed object in a movable region would keep that from ever being emptied. */
static granule take_anywhere(struct regions *all, struct request *request, bool movable)
{
    granule start = 0;
    if (movable || all->desperate || !has_old_regions(all, true)) {
        request->owner = REGION_OWNER;
        start = lull_take_from_lists(&all->space.space.lists, request);
        request->owner = POOL_OWNER;
    }
    if (start)
        return start;
    struct lull_buffer *buffer = request->buffer;
    request->buffer = NULL;
    start = lull_take_from_pool(request);
    request->buffer = buffer;
    return start;
}

/* Searches one region in each call, so that each is bounded. */
static granule take_from_region(struct request *request, bool movable)
{
    ASSERT_LOCKED();
    struct regions *all = the_regions();
    struct cursor *cursor = &all->allocating[movable];
    struct lull_buffer *buffer = &all->buffers[movable];
    size_t left = ACQUIRE(buffer->room);
    if (left) {
        if (is_young(region_at(all, buffer->start)))
            all->eden_used -= min_of(left, all->eden_used);
        lull_buffer_retire(buffer);
    }

    struct extent block;
    if (lull_cursor_find(all, cursor, request->granules, &block))
        return cut_from(all, cursor->region, block, request);
    struct region *next = next_region(all, request->granules, movable);
    if (!next)
        return take_anywhere(all, request, movable);
    lull_cursor_move(all, cursor, next, fits_most_free_blocks(all, request->granules));
    request->why = LULL_OK;
    return 0;
}

static granule take_fixed(struct request *request)
{
    return take_from_region(request, false);
}

static granule take_movable(struct request *request)
{
    return take_from_region(request, true);
}

/* Whatever stays in the pool is old from birth, and never moves. */
static void place(struct regions *all, struct request *request, const struct type_slot *slot)
{
    const struct lull_thread *self = current_mutator();
    if (slot->shape & LEADS_OUTWARD)
        all->outward = true;
    if (request->buffer != &lull_buffer || slot->shape & LEADS_OUTWARD ||
        request->granules > region_granules(all) / 2 || lull_port_in_handler() || !may_lock() ||
        (self && self->lull_private.reservation))
        return;

    bool movable = slot->type->movable;
    request->take = movable ? take_movable : take_fixed;
    request->buffer = lull_pool.unbuffered ? NULL : &all->buffers[movable];
    if (request->buffer && buffer_serves(request->buffer, request->granules))
        return;
    lull_lock();
    bool has_work = lull_policy_has_work(all);
    if (all->config.stress)
        request->buffer = NULL;
    lull_unlock();
    if (has_work)
        lull_run_for(request, lull_job_regions, LULL_BY_ALLOCATION);
}

bool lull_regions_place(struct extension *self, void *event)
{
    const struct typed_request *typed = event;
    place((struct regions *)self, typed->request, typed->slot);
    return false;
}
