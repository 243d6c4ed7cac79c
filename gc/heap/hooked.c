/* What the pool asks of extensions, and what it has to know about them. */
#include "pool.h"

static ALWAYS_INLINE struct space *find_space(uint8_t owner)
{
    struct space_query query;
    query.owner = owner;
    return owner != POOL_OWNER && lull_call_hooks(HOOK_FIND_SPACE, &query) ? query.space : NULL;
}

struct space *lull_space_of(uint8_t owner)
{
    return find_space(owner);
}

struct space *lull_space_at(const struct bank *bank, granule start)
{
    return find_space(owner_of(bank, start));
}

granule lull_skip_immortals(const struct bank *bank, granule at, word *starts)
{
    struct immortals immortals;
    find_immortals(&immortals, bank, at, true);
    *starts = immortals.starts;
    return immortals.mortal;
}

unsigned lull_traits_for_the_pool(const struct extension *extension)
{
    const uint32_t on_freeing =
        hook_bit(HOOK_MAY_FREE) | hook_bit(HOOK_FREE) | hook_bit(HOOK_FREED);
    bool sees_frees = extension->listening & on_freeing && !(extension->traits & TRAIT_HAS_CACHE);
    return (sees_frees ? TRAIT_SEES_FREES : 0) |
           (listens_to(extension, HOOK_FIND_SPACE) ? TRAIT_HAS_SPACES : 0);
}
