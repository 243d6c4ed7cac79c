/* What the walks share: stopping the world, and telling which words are references. */
#include "walk.h"
#include "../plan/incremental/world.h"
#include "../sync/context.h"
#include <lull/cpu.h>

struct locked_walk {
    struct walk *walk;
    void (*body)(struct walk *walk);
};

static void walk_from_spill(void *arg, const void *sp)
{
    const struct locked_walk *locked = arg;
    lull_lock();
    lull_world_stop();
    locked->walk->sp = sp;
    locked->body(locked->walk);
    lull_world_resume();
    lull_unlock();
}

lull_status lull_walk_locked(struct walk *walk, void (*body)(struct walk *walk))
{
    struct locked_walk locked = {walk, body};
    lull_status status = lull_check_thread();
    if (status == LULL_OK)
        lull_cpu_spill(walk_from_spill, &locked);
    return status;
}

void lull_walk_value(struct walk *walk, struct link *link, word value)
{
    if (!may_be_in_pool(value))
        return;
    lull_object_find_held((const void *)value, &link->target);
    link->value = value;
    if (link->target.start && walk->link)
        walk->link(walk, link);
}

READS_ANYTHING void lull_walk_words(struct walk *walk, struct link *link, word start, word end)
{
    if (!walk->link)
        return;
    for (word at = round_up(start, sizeof(word)); at < end && end - at >= sizeof(word);
         at += sizeof(word)) {
        link->slot = (const void *)at;
        word value = read_conservatively((const any_word *)at);
        lull_walk_value(walk, link, value);
        if (is_context(link->root) && is_tight_border(value))
            lull_walk_value(walk, link, value - 1);
    }
}
