/* Disappearing links. */
#include "../../trace/object.h"
#include "boehm.h"

static struct records short_links, long_links;

static int register_link(struct records *links, void **link, const void *object)
{
    if (!link || (word)link % sizeof *link)
        lull_port_panic("a disappearing link must be an aligned pointer");
    lull_gc_enable_finalization();
    struct record *fresh = lull_gc_prepare(links, link);

    gc_lock();
    struct record *known = lull_gc_find(links, link);
    struct record *record = known ? known : fresh;
    if (record)
        record->target = GC_HIDE_POINTER(object);
    if (record && !known)
        lull_gc_insert(links, record);
    lull_unlock();

    GC_reachable_here(link);
    GC_reachable_here(object);
    return known ? GC_DUPLICATE : fresh ? GC_SUCCESS : GC_NO_MEMORY;
}

static int unregister_link(struct records *links, void **link)
{
    GC_init();
    gc_lock();
    bool known = lull_gc_take(links, link);
    lull_unlock();
    return known;
}

int GC_general_register_disappearing_link(void **link, const void *object)
{
    return register_link(&short_links, link, object);
}

int GC_register_disappearing_link(void **link)
{
    void *holder = GC_base(link);
    if (!holder)
        lull_port_panic("GC_register_disappearing_link was given a link outside the heap");
    return register_link(&short_links, link, holder);
}

int GC_unregister_disappearing_link(void **link)
{
    return unregister_link(&short_links, link);
}

int GC_register_long_link(void **link, const void *object)
{
    return register_link(&long_links, link, object);
}

int GC_unregister_long_link(void **link)
{
    return unregister_link(&long_links, link);
}

static bool was_freed(const void *target)
{
    struct object object;
    return lull_object_find(target, &object) == LULL_NOT_ALLOCATED;
}

static bool survives_or_break(struct record *record)
{
    const void *target = GC_REVEAL_POINTER(record->target);
    if (!lull_gc_is_dead(target) && !was_freed(target))
        return true;
    *(any_word *)GC_REVEAL_POINTER(record->key) = 0;
    return false;
}

static bool holder_survives(struct record *record)
{
    return !lull_gc_is_dead(GC_REVEAL_POINTER(record->key));
}

void lull_gc_break_short_links(void)
{
    lull_gc_filter(&short_links, survives_or_break);
}

/* Also drops the links that lie in dead objects, which are known only after revival. */
void lull_gc_break_long_links(void)
{
    lull_gc_filter(&long_links, survives_or_break);
    lull_gc_filter(&long_links, holder_survives);
    lull_gc_filter(&short_links, holder_survives);
}
