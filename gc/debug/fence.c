/* Overrun checks. An object's *fence* is a red zone: the slack between its end and the end of its
 * block, or its type word.
 *
 * Each byte of it holds the fence's length. So the last byte of an untyped block tells the size
 * that was asked for, and no object has to grow. The spare byte guarantees that there is such a
 * last byte. A typed object with no slack still has its type word, which has a check of its own. */
#include "../heap/buffer.h"
#include "../sync/context.h"
#include "debug.h"

enum {
    FENCE_BYTE = 0xE0, /* plus the length, less one */
    MOST_UNFINISHED = 8
};

/* Objects whose mutators were preempted, or killed, before they wrote the fence. While there are
 * more than fit here, any object may be one of them. Changed with the mask held. */
static struct {
    granule known[MOST_UNFINISHED];
    size_t others;
} unfinished;

static granule *unfinished_entry(granule start)
{
    for (size_t i = 0; i < MOST_UNFINISHED; i++) {
        if (unfinished.known[i] == start)
            return &unfinished.known[i];
    }
    return NULL;
}

void lull_debug_begin_object(granule start)
{
    word saved = mask();
    granule *entry = unfinished_entry(0);
    if (entry)
        *entry = start;
    else
        unfinished.others++;
    unmask(saved);
}

void lull_debug_forget_objects(void)
{
    for (size_t i = 0; i < MOST_UNFINISHED; i++)
        ((volatile granule *)unfinished.known)[i] = 0;
    unfinished.others = 0;
}

static volatile uint8_t *bytes_at(granule at)
{
    return address_of(at);
}

/* The length of the fence that ends at `end`; 0 if there is no whole one. */
static size_t fence_length(const volatile uint8_t *end)
{
    size_t length = (size_t)(end[-1] - FENCE_BYTE) + 1;
    if (length > GRANULE_BYTES)
        return 0;
    for (size_t back = 2; back <= length; back++) {
        if (*(end - back) != end[-1])
            return 0;
    }
    return length;
}

static volatile uint8_t *fence_end(const struct object *object)
{
    volatile uint8_t *end = bytes_at(block_end(object->bank, object->start));
    return block_kind(object->bank, object->start) == TYPED ? end - sizeof(type_word) : end;
}

/* A tight object has no room for one. */
static bool may_be_fenced(const struct object *object)
{
    granule end = block_end(object->bank, object->start);
    if (block_kind(object->bank, object->start) == TYPED)
        return !type_aside(object->start, end);
    return spare_bytes_in(object->start, end);
}

static void build_fence(const struct object *object, size_t size)
{
    volatile uint8_t *start = bytes_at(object->start) + size;
    volatile uint8_t *end = fence_end(object);
    for (volatile uint8_t *at = start; at < end; at++)
        *at = (uint8_t)(FENCE_BYTE + (end - start) - 1);
    LULL_CPU_FORBID((const void *)start, object_bytes(object) - size);
}

void *lull_debug_fence(void *address, size_t size)
{
    void *volatile keep_alive = address; /* the rest works in granules */
    if (!address)
        return NULL;
    struct object object;
    lull_object_find(address, &object);
    if (owner_of(object.bank, object.start) != UNCOLLECTABLE_OWNER)
        lull_debug_expect_mutator("an allocation");

    word saved = mask(); /* for block_end too */
    tile_lock_pair(object.start);
    if (block_kind(object.bank, object.start) == TYPED)
        size = lull_object_contents(&object).bytes;
    if (may_be_fenced(&object))
        build_fence(&object, size);
    tile_unlock_pair(object.start);
    granule *entry = unfinished_entry(object.start);
    if (entry)
        *entry = 0;
    else if (unfinished.others)
        unfinished.others--;
    unmask(saved);
    return keep_alive;
}

size_t lull_debug_size(granule start, size_t bytes)
{
    size_t length = bytes % GRANULE_BYTES == 0 ? 0 : fence_length(bytes_at(start) + bytes + 1);
    return length ? bytes + 1 - length : bytes;
}

static bool fence_is_whole(const struct object *object)
{
    const volatile uint8_t *end = fence_end(object);
    if (block_kind(object->bank, object->start) != TYPED)
        return fence_length(end) != 0;
    struct contents contents = lull_object_contents(object);
    size_t length = (size_t)(end - bytes_at(object->start)) - contents.bytes;
    return contents.type && (!length || fence_length(end) == length);
}

static bool is_unfinished(granule start)
{
    return unfinished.others || unfinished_entry(start);
}

/* On several CPUs this must be asked before the fence is read, as another CPU may finish the object
 * in between. */
static bool may_still_be_made(granule start)
{
    word saved = mask();
    bool may = is_unfinished(start);
    unmask(saved);
    return may;
}

bool lull_debug_fence_is_intact(const struct object *object, struct lull_fault *fault)
{
    if ((SEVERAL_CPUS && may_still_be_made(object->start)) || !may_be_fenced(object) ||
        fence_is_whole(object) || (!SEVERAL_CPUS && is_unfinished(object->start)))
        return true;
    damaged(fault, "an object was written past its end", address_of(object->start));
    fault->type = lull_walk_type_name(object);
    return false;
}

void lull_debug_check_fence(const struct object *object)
{
    struct lull_fault fault;
    if (!lull_debug_fence_is_intact(object, &fault))
        lull_debug_damage(&fault);
}

void lull_debug_drop_type(const struct object *object)
{
    lull_debug_check_fence(object);
    bytes_at(block_end(object->bank, object->start))[-1] = FENCE_BYTE;
}

void lull_debug_unfence(struct bank *bank, granule start)
{
    struct object object = {bank, start};
    lull_debug_check_fence(&object);
    LULL_CPU_ALLOW(address_of(start), object_bytes(&object));
    lull_debug_begin_object(start);
}

void lull_debug_widen(void *address, size_t size)
{
    struct object object;
    word saved = mask();
    lull_object_find(address, &object);
    tile_lock_pair(object.start);
    if (may_be_fenced(&object) && fence_is_whole(&object) &&
        lull_object_contents(&object).bytes < size) {
        LULL_CPU_ALLOW(address, size);
        build_fence(&object, size);
    }
    tile_unlock_pair(object.start);
    unmask(saved);
}

void lull_debug_end_object(const struct object *object)
{
    lull_debug_check_fence(object);
    word saved = mask();
    granule *entry = unfinished_entry(object->start);
    if (entry)
        *entry = 0;
    unmask(saved);
}
