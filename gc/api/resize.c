#include "resize.h"
#include "../plan/incremental/allocate.h"
#include "../plan/incremental/cache.h"
#include "../trace/layout.h"

/* The `count` that makes a typed object of this size; or why there is none. */
static lull_status count_for(const struct contents *contents, size_t size, size_t *count)
{
    if (!contents->type)
        return LULL_CORRUPT;
    const struct lull_field *trailing = trailing_field(contents->type);
    size_t head = trailing ? contents->type->size : 0;
    size_t stride = trailing ? field_stride(trailing) : contents->type->size;
    *count = size < head ? 0 : lull_divide(size - head, stride);
    bool is_lone = contents->shape & HAS_FINALIZER && !trailing;
    return head + *count * stride == size && (!is_lone || *count == 1) ? LULL_OK : LULL_BAD_SIZE;
}

/* It stays tight only if it has to. */
static size_t granules_in_place(const struct resizing *resizing)
{
    granule start = resizing->object.start;
    size_t size = resizing->size;
    size_t granules = !granules_for(size)       ? 0
                      : resizing->kind == TYPED ? granules_for_typed(size)
                                                : granules_for(size);
    if (size <= resizing->contents.bytes) /* a tight one may still lack room for a type word */
        granules = min_of(granules, resizing->end - start);
    if (!size || size % GRANULE_BYTES || !granules || resizing->contents.bytes % GRANULE_BYTES ||
        start + granule_of(resizing->contents.bytes) != resizing->end)
        return granules;
    granule end = start + granule_of(size);
    bool tight = resizing->kind == TYPED
                     ? type_aside(start, end) && is_tight_border((word)address_of(start | end))
                     : !spare_bytes_in(start, end);
    return tight ? end - start : granules;
}

/* What holds an object in its place does not keep it from shrinking there. */
static lull_status inspect_object(void *address, size_t size, struct resizing *resizing)
{
    struct release release;
    lull_status status = find_to_release(address, &release, HOOK_MAY_FREE);
    if (status != LULL_OK && status != LULL_ROOTED && status != LULL_PERMANENT)
        return status;
    struct object *object = &resizing->object;
    object->bank = release.object.bank;
    object->start = release.object.start;
    struct contents contents = lull_object_contents(object);
    copy_bytes(&resizing->contents, &contents, sizeof contents);
    resizing->kind = block_kind(object->bank, object->start);
    resizing->end = block_end(object->bank, object->start);
    resizing->size = size;
    resizing->granules = granules_in_place(resizing);
    if (status != LULL_OK && size > contents.bytes)
        return status;
    return resizing->kind == TYPED ? count_for(&contents, size, &resizing->count) : LULL_OK;
}

static void zero_between(granule start, size_t from, size_t to)
{
    volatile char *bytes = address_of(start);
    for (; from < to && from % GRANULE_BYTES; from++)
        bytes[from] = 0;
    if (from < to)
        zero_pairs((char *)address_of(start) + from, to - from);
}

/* A later growth must find zeros. */
static void clear_slack(const struct resizing *resizing, size_t from)
{
    if (resizing->kind != POINTER_FREE)
        zero_between(resizing->object.start, from, resizing->granules * GRANULE_BYTES);
}

static void write_type(const struct resizing *resizing)
{
    lull_status unused;
    const struct type_slot *slot = lull_type_intern(resizing->contents.type, &unused);
    granule start = resizing->object.start;
    lull_type_write(start, start + resizing->granules, index_of_slot(slot), resizing->size);
}

static void unfence(const struct resizing *resizing)
{
    DEBUG_HOOK(lull_debug_unfence(resizing->object.bank, resizing->object.start));
}

/* Within its block. An immortal one keeps all of that, as the sweep would skip a free block there.
 */
static void trim(struct resizing *resizing)
{
    ASSERT_LOCKED();
    struct bank *bank = resizing->object.bank;
    granule start = resizing->object.start;
    granule end = start + resizing->granules;
    unfence(resizing);
    if (end < resizing->end && immortals_in_row(bank, start) & bit_of(start)) {
        resizing->size = resizing->contents.bytes;
        return;
    }
    bool was_visited = resizing->kind == TYPED && lull_marking;
    if (was_visited)
        lull_forget_object(bank, start);
    clear_slack(resizing, min_of(resizing->size, resizing->contents.bytes));
    if (end < resizing->end)
        lull_block_split(bank, start, end, resizing->end);
    if (resizing->kind == TYPED)
        write_type(resizing);
    if (was_visited)
        lull_scan_again(address_of(start));
}

/* Takes a step towards making all from `at` to `end` free memory of `space`, if what lies at `at`
 * is a buffer, a cached block or the pool's. */
static bool clear_the_way(struct bank *bank, struct space *space, granule at, granule end)
{
    struct lull_buffer *buffer = space ? space->buffers : own_buffer();
    if (space && block_is_free(bank, at) && owner_of(bank, at) == POOL_OWNER)
        return space->annex(space, bank, at, end - at);
    if (at < bank->end && block_is_object(bank, at))
        return lull_is_cached(bank, at) && lull_cache_evict_like(bank, at);
    bool is_there = buffer->start == at && ACQUIRE(buffer->room);
    if (is_there)
        lull_buffer_retire(buffer);
    return is_there;
}

/* Reserves what follows the object: LULL_OK, or LULL_IN_USE. It lets the lock go between steps. */
static lull_status reserve_next(const struct resizing *resizing)
{
    struct bank *bank = resizing->object.bank;
    const granule at = resizing->end;
    struct request request;
    request_init(&request, resizing->object.start + resizing->granules - at, NO_OBJECT);
    request.owner = owner_of(bank, resizing->object.start);
    struct space *space = lull_space_of(request.owner);
    if (space && !space->direct) /* regions count their blocks as they make them */
        return LULL_IN_USE;
    for (;; lull_unlock(), lull_lock()) {
        bool is_free = block_is_free(bank, at) && owner_of(bank, at) == request.owner;
        request.why = LULL_IN_USE;
        if (is_free && lull_take_at(bank, at, &request)) {
            lull_pacer_charge();
            return LULL_OK;
        }
        if (request.why != LULL_OK &&
            !clear_the_way(bank, space, is_free ? block_end(bank, at) : at, at + request.granules))
            return LULL_IN_USE;
    }
}

/* The new part is zeroed without the lock, while it is still a block that nothing scans. */
static lull_status grow(const struct resizing *resizing)
{
    struct bank *bank = resizing->object.bank;
    const granule start = resizing->object.start;
    const granule end = start + resizing->granules;
    lull_status status = reserve_next(resizing);
    if (status != LULL_OK)
        return status;
    lull_unlock();
    if (resizing->kind != POINTER_FREE)
        zero_pairs(address_of(resizing->end), (end - resizing->end) * GRANULE_BYTES);
    lull_lock();
    unfence(resizing);
    if (resizing->kind != POINTER_FREE)
        zero_between(start, resizing->contents.bytes, (resizing->end - start) * GRANULE_BYTES);
    word saved = mask_local(); /* a handler may be looking a neighbour up */
    block_index(bank, start, end);
    lull_block_join(bank, resizing->end);
    unmask_local(saved);
    if (resizing->kind == TYPED)
        write_type(resizing);
    return LULL_OK;
}

lull_status lull_resize_in_place(void *address, size_t size, struct resizing *resizing)
{
    lull_lock();
    lull_status status = inspect_object(address, size, resizing);
    if (status == LULL_OK && !resizing->granules)
        status = LULL_TOO_LARGE;
    const granule start = granule_of((word)address);
    const bool grows = status == LULL_OK && start + resizing->granules > resizing->end;
    if (grows)
        status = grow(resizing);
    else if (status == LULL_OK)
        trim(resizing);
    lull_unlock();
    if (status != LULL_OK)
        return status;

    /* A block shorter than a tile had no index at all. */
    if (grows && resizing->granules > TILE_GRANULES)
        lull_block_index_inside(resizing->object.bank, start,
                                max_of(resizing->end, start + TILE_GRANULES) - TILE_GRANULES,
                                start + resizing->granules);
    (void)FENCED(address, resizing->size);
    return LULL_OK;
}

lull_status lull_resize(void *address, size_t size)
{
    void *volatile held =
        address; /* this may be the last pointer to it; the rest works in granules */
    struct resizing resizing;
    lull_status status = lull_check_thread();
    if (status == LULL_OK)
        status = lull_report(lull_resize_in_place(held, size, &resizing));
    (void)held;
    return status;
}
