/* Spying on a collection of regions. This is apart from features/regions.c, as the collector's
 * headers and the model's have names in common. */
#include "moves.h"
#include "../../gc/plan/generational/collection.h"

char *copy_made_of(const void *object)
{
    granule start = granule_of((word)object);
    const struct region *region = region_at(the_regions(), start);
    if (!region || !region->forwarded || !block_is_object(region->zone->bank, start))
        return NULL;
    return address_of(copy_of(region->zone->bank, start));
}

/* The linker's --wrap puts this in place of the step that follows the copying. */
void __real_lull_collection_update(struct collection *collection);
void __wrap_lull_collection_update(struct collection *collection);
void __wrap_lull_collection_update(struct collection *collection)
{
    if (collection->copied)
        follow_moves();
    __real_lull_collection_update(collection);
    if (collection->copied)
        accept_changes_to_garbage();
}
