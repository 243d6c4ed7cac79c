/* The seam to regions: NULL in the core until lull_regions_start. */
#ifndef LULL_REGIONS_SEAM_H
#define LULL_REGIONS_SEAM_H

#include "../memory/space.h"
#include <lull/regions.h>

struct core;
struct feature;
struct run;
struct type_slot;

struct region_seam {
    volatile SHARED bool has_work; /* for idle time; only a hint */
    struct holes holes;            /* of all regions */
    struct lull_buffer buffers[2]; /* for fixed types, and for movable ones */

    /* The barrier; and the same for every slot of the object around an address. Anywhere. */
    void (*stored)(const volatile void *slot, word value);
    void (*rewritten)(word address);

    /* Copies into a typed object, with the barrier for each word. */
    lull_status (*copy)(void *to, const void *from, size_t size);

    /* The first two things that a typed allocation tries. `direct` points its request at a region,
     * and may collect. Both without the lock. */
    void *(*new_quickly)(const struct type_slot *slot);
    void (*direct)(struct request *request, const struct type_slot *slot);

    /* Compacts for a request that a full collection has not helped. Without the lock. */
    void *(*make_room)(struct request *request);

    /* The rest need the lock. The first two stand in for lull_do_job and lull_list. */
    bool (*do_job)(struct core *core, struct run *run);
    void (*recycle)(struct bank *bank, granule start, granule end);
    void (*noted)(struct feature *feature, granule object);

    /* For tools. Any other chunk of the pool's is LULL_ROLE_UNMANAGED, even a free one. */
    enum lull_role (*role)(const struct bank *bank, granule chunk);
    void (*count)(struct lull_region_stats *stats);
};

static inline enum lull_role role_of_chunk(const struct region_seam *seam, const struct bank *bank,
                                           granule chunk)
{
    return seam ? seam->role(bank, chunk) : LULL_ROLE_UNMANAGED;
}

static inline bool is_region_buffer(const struct region_seam *seam, granule start)
{
    return seam && ((seam->buffers[0].start == start && ACQUIRE(seam->buffers[0].room)) ||
                    (seam->buffers[1].start == start && ACQUIRE(seam->buffers[1].room)));
}

#endif
