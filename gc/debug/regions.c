/* Checks each collection of regions against a walk of the whole heap, and what handlers store. */
#include "../base/print.h"
#include "../inspect/describe.h"
#include "../plan/generational/collection.h"
#include "../trace/extension.h"
#include "debug.h"

/* A mutator that is between a store and its barrier has the value in its context, so the trace has
 * reached it, and pinned it if it could move. Any other link that the trace missed would dangle. */
static void check_card(struct walk *walk, const struct link *link)
{
    (void)walk;
    const struct regions *all = the_regions();
    const struct object *target = &link->target;
    const struct region *region = region_at(all, target->start);
    if (link->strength == LINK_AMBIGUOUS || !region || region->standing != COLLECTED ||
        awaits_sweep(target->bank, target->start))
        return;
    const struct zone *zone = zone_at(all, granule_of((word)link->slot));
    bool has_card = zone && card_is(zone, TO_YOUNG, granule_of((word)link->slot));
    bool reached = row_of(target->bank, target->start)->black & bit_of(target->start);
    if (reached && (has_card || !region->movable || is_pinned(all, region, target->start)))
        return;
    bool certain = !lull_debug_garbage_may_dangle();
    if (!certain && !lull_debug_warns())
        return;
    lull_log("lull: missing card mark%s: ", certain ? "" : ", unless the holder is garbage");
    lull_describe_place(NULL, link);
    lull_log(" points to ");
    lull_describe_object(NULL, target);
    lull_log("\n");
    if (certain)
        lull_port_panic("a pointer was stored without LULL_STORE");
}

void lull_debug_check_cards(void)
{
    struct walk walk;
    walk.root = NULL;
    walk.link = check_card;
    struct object object;
    for (walk_rewind(&object); lull_walk_next(&object);) {
        const struct region *region = region_at(the_regions(), object.start);
        if ((!region || region->standing != COLLECTED) && !lull_walk_is_garbage(&object) &&
            block_kind(object.bank, object.start) == TYPED)
            lull_walk_references(&walk, &object);
    }
}

/* The holder of the lock, or another CPU, may be changing the side records. Then this can tell only
 * whether the object has just moved. */
static bool may_move_under_handler(word address)
{
    const struct region *region = region_at(the_regions(), granule_of(address));
    if (!region || region->standing == UNOWNED || !region->movable)
        return false;
    struct object object;
    object.bank = region->zone->bank;
    if (!(object.start = object_around(object.bank, granule_of(address))))
        return false;
    if (SEVERAL_CPUS || holds_lock())
        return region->forwarded && copy_of(object.bank, object.start);
    const struct lull_type *type = lull_object_contents(&object).type;
    struct record_event records;
    records.object = object.start;
    records.asked = 0;
    records.found = records.pins = false;
    lull_call_hooks(HOOK_FIND_RECORDS, &records);
    return type && type->movable && !records.pins && !object_is_permanent(&object);
}

void lull_debug_check_store(const volatile void *slot, word value)
{
    if (!lull_port_in_handler() || !is_promised(LULL_HANDLERS_HIDE_NO_POINTERS))
        return;
    word address = may_move_under_handler(value) ? value : (word)slot;
    if (may_move_under_handler(address) && lull_debug_warns())
        lull_log("lull: a handler used the movable object at %p, which is not pinned\n",
                 (const void *)address);
}
