#include "../base/core.h"
#include "../memory/space.h"

void lull_extend(struct extension *extension)
{
    struct extension *SHARED *link = &lull_core->extensions;
    while (*link && (*link)->rank <= extension->rank)
        link = &(*link)->next;
    extension->next = *link;
    compiler_fence(); /* handlers read the list */
    *link = extension;
    round_invalidate(&lull_core->round);
}

bool lull_is_extended_by(const struct extension *wanted)
{
    const struct extension *extension = lull_core->extensions;
    while (extension && extension != wanted)
        extension = extension->next;
    return extension;
}

/* The fast path tests nothing but the buffer's room, so hiding that sends it to the slow path. */
void lull_callback_begin(void)
{
    word saved = mask_here();
    this_cpu()->in_callback = true;
    this_cpu()->hidden_room = own_buffer()->room;
    RELEASE(own_buffer()->room, 0);
    unmask_here(saved);
}

void lull_callback_end(void)
{
    RELEASE(own_buffer()->room, this_cpu()->hidden_room);
    this_cpu()->in_callback = false;
}
