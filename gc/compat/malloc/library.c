/* Whose a block is, in a program that is built with the plugin. The program's own calls come under
 * other names. So whoever still calls malloc has no barrier, and the last pause must see its
 * blocks.
 *
 * The plugin puts the last three here in place of the weak names in blocks.c. */
#include "../../features/lent.h"
#include "../../sync/context.h"
#include "handlers.h"
#include "window.h"
#include <lull/internal/start.h>
#include <lull/malloc.h>

void *lull_library_malloc_for(const void *caller, size_t size, size_t alignment);
void *lull_library_malloc_resize(const void *caller, void *block, size_t size);
void lull_library_malloc_release(void *block);

void *lull_own_malloc_quickly(size_t size, const void *caller)
{
    void *block = take_from_window(size);
    if (LIKELY(block))
        return block;
    lull_port_check_guard();
    return lull_own_malloc_for(caller, size, 0);
}

static bool make_room(void)
{
    lull_malloc_prepare();
    return lull_lent_make_room() ||
           (lull_malloc_with_lock(lull_lent_renew_at_once, NULL) && lull_lent_make_room());
}

void *lull_library_malloc_for(const void *caller, size_t size, size_t alignment)
{
    if (!make_room())
        return fail(LULL_NO_MEMORY);
    void *block = lull_own_malloc_for(caller, size, alignment);
    lull_lend_for_good(block, OWN_BLOCK);
    return block;
}

/* The old block is given up first: once it is freed, its address may be another's. */
void *lull_library_malloc_resize(const void *caller, void *block, size_t size)
{
    if (!make_room())
        return fail(LULL_NO_MEMORY);
    lull_adopt(block);
    void *resized = lull_own_malloc_resize(caller, block, size);
    lull_lend_for_good(resized ? resized : block, OWN_BLOCK);
    return resized;
}

void lull_library_malloc_release(void *block)
{
    if (lull_malloc_policy() != LULL_FREE_IGNORED)
        lull_lent_forget(block);
    lull_own_malloc_release(block);
}
