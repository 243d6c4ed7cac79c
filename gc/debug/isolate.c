/* Catches a strict finalizer that follows a pointer to another collected object, even one that
 * happens to be alive: each such field of the dead object is made an address that faults. */
#include "../features/finalizer_record.h"
#include "../trace/layout.h"
#include "debug.h"
#include <lull/encoded.h>

/* A tag in the low bits is kept. */
#define ISOLATED ((word)0xDEF1DEF1DEF1DEF0ULL)

struct isolation {
    struct lull_tracer tracer;
    word start;
    size_t bytes;
};

/* A finalizer may use raw pages, and objects that are rooted, pinned or permanent. A block that is
 * no object has been freed. */
static bool may_be_gone(word address)
{
    struct object target;
    if (lull_object_find((const void *)address, &target) == LULL_NOT_IN_HEAP)
        return false;
    struct release release;
    if (target.start)
        return find_to_release(address_of(target.start), &release, HOOK_MAY_FREE) == LULL_OK;
    granule block = lull_block_around(target.bank, granule_of(address));
    return block && !is_raw(owner_of(target.bank, block));
}

static word isolated(const struct lull_field *field, word value)
{
    if (!field_is_encoded(field))
        return ISOLATED | value % GRANULE_BYTES;
    const struct lull_encoding *encoding = field->detail.data;
    return (value & ~encoding->mask) | (ISOLATED >> encoding->shift & encoding->mask);
}

static void isolate_field(struct lull_tracer *tracer, any_word *slot, word value)
{
    const struct isolation *dead = (const struct isolation *)tracer;
    if ((word)slot - dead->start < dead->bytes && value - dead->start > dead->bytes &&
        !field_is_ambiguous(tracer->field) && may_be_gone(value))
        *slot = isolated(tracer->field, *slot);
}

void lull_debug_isolate(struct bank *bank, granule start)
{
    struct object object = {bank, start};
    struct contents contents = lull_object_contents(&object);
    struct isolation dead;
    dead.start = (word)address_of(start);
    dead.bytes = contents.bytes;
    if (contents.type)
        lull_layout_walk(&dead.tracer, isolate_field, address_of(start), &contents);
    lull_debug_drop_type(&object);
}
