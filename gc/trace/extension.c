#include "extension.h"
#include "../heap/cache.h"
#include "roots.h"

static void update_flags(void)
{
    ASSERT_LOCKED();

    uint32_t hooks = 0;
    unsigned traits = 0;
    for (const struct extension *each = lull_extensions.first; each; each = each->next) {
        hooks |= each->listening;
        traits |= each->traits | lull_traits_for_the_pool(each);
    }
    word saved = mask(); /* a masked step sees the flags and the barrier change together */
    lull_extensions.listening = hooks;
    lull_extensions.traits = traits;
    if (!traits_allow_a_window())
        shut_window();
    barrier_set(lull_marking);
    unmask(saved);
}

void lull_listen(struct extension *extension, uint32_t hooks, bool on)
{
    uint32_t wanted = on ? extension->listening | hooks : extension->listening & ~hooks;
    if (wanted != extension->listening) {
        extension->listening = wanted;
        update_flags();
    }
}

void lull_set_trait(struct extension *extension, enum trait trait, bool on)
{
    extension->traits = on ? extension->traits | trait : extension->traits & ~(unsigned)trait;
    update_flags();
}

void lull_extend(struct extension *extension, const struct extension_ops *ops, uint32_t muted)
{
    uint32_t hooks = 0;
    for (enum hook hook = 0; hook < HOOKS; hook++)
        hooks |= ops->on[hook] ? hook_bit(hook) : 0;

    extension->ops = ops;
    extension->listening = hooks & ~muted;
    extension->traits = ops->traits;
    lull_hooks_add(extension);
    update_flags();
    extension->epoch = lull_epoch + 1;
    note_untracked_change(); /* a root scan may have passed its place in the list */
}

void lull_announce(enum lull_event_kind kind)
{
    INLINE_FOR_SPEED(call_hooks)(HOOK_EVENT, &kind);
}

void lull_report_marked(struct marker *marker, granule row, word starts)
{
    inline_report_marked(marker, row, starts);
}

bool lull_step_extension(struct root_scan *scan, enum hook hook)
{
    struct extension *extension = scan->extension;
    if (!extension)
        return true;
    if (!listens_to(extension, hook) || extension->ops->on[hook](extension, scan)) {
        scan->extension = extension->next;
        scan->part = scan->at = 0;
    }
    return false;
}

struct extension *lull_extension_of(const struct extension_ops *ops)
{
    struct extension *extension = lull_extensions.first;
    while (extension && extension->ops != ops)
        extension = extension->next;
    return extension;
}

struct extension *lull_extension_with(enum trait trait)
{
    struct extension *extension = lull_extensions.first;
    while (extension && !(extension->traits & trait))
        extension = extension->next;
    return extension;
}

/* The fast path tests nothing but the buffer's room, so hiding that sends it to the slow path. */
void lull_callback_begin(void)
{
    word saved = mask_local();
    this_cpu()->in_callback = true;
    this_cpu()->hidden_room = (uint16_t)own_buffer()->room;
    RELEASE(own_buffer()->room, 0);
    unmask_local(saved);
}

void lull_callback_end(void)
{
    RELEASE(own_buffer()->room, this_cpu()->hidden_room);
    this_cpu()->in_callback = false;
}

bool lull_clear_slice(size_t budget)
{
    for (; lull_marker.work < budget; lull_marker.work += STEP_WORK) {
        if (lull_root_scan_step())
            return true;
    }
    return false;
}
