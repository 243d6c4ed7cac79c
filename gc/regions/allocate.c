/* Making typed objects in regions. In order of preference, one goes into a hole of a young region,
 * a new eden region, a hole of an old region of its kind, any hole of a region, and the pool. */
#include "../collect/cycle.h"
#include "../object/at_once.h"
#include "policy.h"

enum {
    /* Pacing may ask for shorter buffers, which would cost more than they gain. */
    LEAST_BUFFER = 32
};

void *lull_regions_new(const struct type_slot *slot)
{
    const struct lull_type *type = slot->type;
    size_t granules = granules_for_typed(type->size);
    struct lull_buffer *buffer = &lull_core->regions->buffers[type->movable];
    if (granules >= ACQUIRE(buffer->room) || type->size > MOST_BYTES_IN_ONE_STEP ||
        slot->shape & (HAS_WEAK_FIELDS | HAS_ENDING | LEADS_OUTWARD) || in_callback() ||
        lull_core->stress || lull_port_in_handler())
        return NULL;

    word saved = mask();
    void *object = NULL;
    if (LIKELY(buffer_serves(buffer, granules))) {
        granule start = buffer_cut(buffer, granules, TYPED);
        zero_pairs(address_of(start), granules * GRANULE_BYTES);
        *type_word_of(start + granules) = type_word_seal(start, slot->lone);
        chunk_be_born(buffer->bank, start, TYPED, false); /* only now may another CPU scan it */
        object = as_address(address_of(start));
    }
    unmask(saved);
    return FENCED(object, type->size);
}

/* Takes the object from the top of a hole, and a buffer from below it. */
static granule cut_from(struct regions *all, const struct region *region, struct extent hole,
                        const struct request *request)
{
    struct bank *bank = region->zone->bank;
    granule start = hole.end - request->granules;
    size_t room = request->buffer ? max_of(lull_core->pacing.buffer_granules, LEAST_BUFFER) : 0;
    room = min_of(min_of(room, start - hole.start), min_of(all->eden_size, TILE_GRANULES - 1));
    granule held = start - room;

    lull_holes_remove(&all->seam.holes, hole.start, hole.end);
    DEBUG_HOOK(lull_debug_take(start, request->granules, request->kind));
    chunk_note(bank, start, hole.end);
    lull_chunk_begin(bank, start, REGION_OWNER, request->kind);
    if (room)
        lull_chunk_begin(bank, held, REGION_OWNER, HOLE);
    if (hole.start < held)
        lull_list(bank, &all->seam.holes, hole.start, held);
    if (room)
        lull_buffer_fill(request->buffer, bank, held, room);
    if (is_young(region))
        all->eden_used += hole.end - held;
    lull_policy_count(all, hole.end - held);
    return start;
}

static struct region *next_region(struct regions *all, size_t granules, bool movable)
{
    struct region *region = all->spare[movable];
    if (!region || !fits_most_holes(all, granules)) {
        region = lull_region_take(all, LULL_ROLE_EDEN, movable);
        all->starved[movable] = !region;
        all->desperate &= !region;
    }
    if (region || (region = all->spare[movable])) {
        region->role = LULL_ROLE_EDEN;
        return region;
    }
    return fits_most_holes(all, granules) ? lull_roomy_region(all, movable) : NULL;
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
        start = lull_take_hole(&all->seam.holes, request);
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

/* Looks through one region for each call. */
static granule take_from_region(struct request *request, bool movable)
{
    struct regions *all = the_regions();
    struct cursor *cursor = &all->allocating[movable];
    struct lull_buffer *buffer = &all->seam.buffers[movable];
    size_t left = ACQUIRE(buffer->room);
    if (left) {
        if (is_young(region_at(all, buffer->start)))
            all->eden_used -= min_of(left, all->eden_used);
        lull_buffer_retire(buffer);
    }

    struct extent hole;
    if (lull_cursor_find(all, cursor, request->granules, &hole))
        return cut_from(all, cursor->region, hole, request);
    struct region *next = next_region(all, request->granules, movable);
    if (!next)
        return take_anywhere(all, request, movable);
    lull_cursor_move(all, cursor, next, fits_most_holes(all, request->granules));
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
void lull_regions_direct(struct request *request, const struct type_slot *slot)
{
    struct regions *all = the_regions();
    const struct lull_thread *self = current_thread();
    if (slot->shape & LEADS_OUTWARD)
        all->outward = true;
    if (request->buffer != &lull_buffer || slot->shape & LEADS_OUTWARD ||
        request->granules > region_granules(all) / 2 || lull_port_in_handler() || !may_lock() ||
        (self && self->lull_private.reservation))
        return;

    bool movable = slot->type->movable;
    request->take = movable ? take_movable : take_fixed;
    request->buffer = lull_core->stress ? NULL : &all->seam.buffers[movable];
    if (request->buffer && buffer_serves(request->buffer, request->granules))
        return;
    lull_lock();
    bool tends = lull_policy_needs_tending(all);
    if (all->config.stress)
        request->buffer = NULL;
    lull_unlock();
    if (tends)
        lull_run(TEND_REGIONS);
}
