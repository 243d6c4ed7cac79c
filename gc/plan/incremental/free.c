/* Freeing by hand, in any phase. */
#include "../../sync/context.h"
#include "../../trace/object.h"
#include "../plan.h"
#include "cache.h"
#include "cycle.h"

static ALWAYS_INLINE void forget_object(struct bank *bank, granule start)
{
    if (FAVOUR_SPEED && lull_cycle.phase != LULL_MARKING && lull_cycle.phase != LULL_CLEARING)
        return;
    struct cpu *cpu = first_cpu();
    for (struct marker *marker = &lull_marker; marker; marker = next_marker(&cpu))
        marker_forget(marker, start);
    /* Had the marker found it, the scan would not be clean: its children may be in registers. */
    if (block_is_white(bank, start))
        note_new_work();
}

void lull_forget_object(struct bank *bank, granule start)
{
    forget_object(bank, start);
}

lull_status lull_plan_free(const void *address)
{
    ASSERT_LOCKED();
    struct release release;
    if (find_to_release(address, &release, HOOK_FREE) != LULL_OK)
        return release.status;
    forget_object(release.object.bank, release.object.start);
    DEBUG_HOOK(lull_debug_note_free());
    if (!call_hooks(HOOK_FREED, &release))
        lull_release(release.object.bank, release.object.start);
    if (FAVOUR_SPEED && !any_has_trait(TRAIT_SEES_FREES))
        lull_cache_open();
    return LULL_OK;
}

lull_status lull_plan_free_in_handler(const void *address)
{
    struct handler_free request;
    request.address = address;
    return call_hooks(HOOK_FREE_IN_HANDLER, &request) ? request.status : lull_check_thread();
}

void lull_plan_forget_frees(void)
{
    shut_window();
}
