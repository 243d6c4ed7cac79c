#include "extension.h"
#include "../heap/cache.h"
#include "barrier.h"

unsigned lull_epoch;

static void update_flags(void)
{
    ASSERT_LOCKED();
    const uint32_t on_freeing =
        hook_bit(HOOK_MAY_FREE) | hook_bit(HOOK_FREE) | hook_bit(HOOK_FREED);
    uint32_t hooks = 0;
    unsigned traits = 0;
    for (const struct extension *each = lull_extensions.first; each; each = each->next) {
        hooks |= each->listening;
        traits |= each->traits;
        if (each->listening & on_freeing && !(each->traits & TRAIT_HAS_CACHE))
            traits |= TRAIT_SEES_FREES;
    }
    traits |= hooks & hook_bit(HOOK_FIND_SPACE) ? TRAIT_HAS_SPACES : 0;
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

static void join_hot_list(struct extension *extension, enum hook hook)
{
    struct extension *SHARED *link = &lull_extensions.first_for[hook];
    while (*link && (*link)->ops->rank <= extension->ops->rank)
        link = &(*link)->next_for[hook];
    extension->next_for[hook] = *link;
    compiler_fence();
    *link = extension;
}

void lull_extend(struct extension *extension, const struct extension_ops *ops, uint32_t muted)
{
    uint32_t hooks = 0;
    for (enum hook hook = 0; hook < HOOKS; hook++)
        hooks |= ops->on[hook] ? hook_bit(hook) : 0;

    struct extension *SHARED *link = &lull_extensions.first;
    while (*link && (*link)->ops->rank <= ops->rank)
        link = &(*link)->next;
    extension->ops = ops;
    extension->listening = hooks & ~muted;
    extension->traits = ops->traits;
    extension->next = *link;
    compiler_fence(); /* handlers read the list */
    *link = extension;
    for (enum hook hook = 0; hook < HOT_HOOKS; hook++) {
        if (ops->on[hook])
            join_hot_list(extension, hook);
    }
    update_flags();
    extension->epoch = lull_epoch + 1;
    note_untracked_change(); /* a root scan may have passed its place in the list */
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
