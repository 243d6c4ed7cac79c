/* Regions: young collections and compaction, for heaps of typed objects. See docs/regions.md.
 *
 * An object moves only if its type says LULL_MOVABLE, and even then not while it is rooted or
 * pinned, or while a stack, a register, plain memory or a callback shows an address inside it.
 * Under LULL_HANDLERS_HIDE_NO_POINTERS, a handler may use a movable object, or a pointer to one,
 * only while it is pinned.
 *
 * lull_role_name never waits for Lull's lock; the other calls may. */
#ifndef LULL_REGIONS_H
#define LULL_REGIONS_H

#include <lull.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The last member of a struct lull_type. Without regions it has no effect.
 *
 *     static const struct lull_type node_type = {LULL_LAYOUT(struct node, fields), LULL_MOVABLE};
 */
#define LULL_MOVABLE .movable = true

#define LULL_CARD_SIZE 512
#define LULL_MAX_PROMOTION_AGE 8

/* Zero means the default everywhere. */
struct lull_region_config {
    /* A power of two from 2 KiB to 1 MiB, and at most an eighth of the pool. By default it follows
     * the pool: 2 KiB in 64 KiB, and 1,024 words in 64 MiB. The rest can be changed later. */
    size_t region_size;

    /* The pause target, in the units of `slice_work`; by default 8,192, or about 100,000
     * instructions. If `pause_time` is set, in the units of lull_port_clock, that counts instead.
     */
    size_t pause_work;
    size_t pause_time;

    /* Old regions are marked only once this percentage of the pool is in use; by default 45. */
    unsigned mark_threshold;

    /* An object is promoted when it has survived this many young collections; by default 2. */
    unsigned promotion_age;

    /* The old regions that a cycle leaves mostly empty are spread over this many collections, or
     * more if the pause target asks for it; by default 8. */
    unsigned mixed_collections;

    /* For tests: before each typed allocation, collect and move every object that can be moved. */
    bool stress;
};

/* From now until lull_shutdown, a thread's typed objects in the default heap are made in regions,
 * and LULL_STORE makes a call. This promises LULL_FIELDS_USE_THE_BARRIER. A NULL `config` means the
 * defaults. Thread; costs one allocation for each bank. Fails as that does, or with LULL_BAD_CONFIG
 * or _ALREADY_STARTED. */
lull_status lull_regions_start(const struct lull_region_config *config);

/* All that follow are for idle or a thread, and fail with LULL_NOT_STARTED before that call. */

/* As lull_get_config and lull_set_config. */
lull_status lull_get_region_config(struct lull_region_config *config);
lull_status lull_set_region_config(const struct lull_region_config *wanted);

/* One young collection now, or a mixed one if old regions are waiting for it. It aims at the pause
 * target. Fails with LULL_BAD_STACK or _INHIBITED, and then reclaims nothing. */
lull_status lull_collect_young(void);

enum lull_role {
    LULL_ROLE_FREE,
    LULL_ROLE_EDEN,
    LULL_ROLE_SURVIVOR,
    LULL_ROLE_OLD,
    LULL_ROLE_HUMONGOUS, /* mostly taken by a typed object of over half a region, which never moves
                          */
    LULL_ROLE_UNMANAGED, /* the pool uses it: for plain and data objects, named heaps, raw pages */
    LULL_ROLES
};

/* A role as one word, such as "eden". Anywhere. */
const char *lull_role_name(enum lull_role role);

struct lull_region {
    const void *start;
    size_t size;
    size_t live; /* bytes that no collection has found dead */
    enum lull_role role;
    unsigned age;
    bool movable;
    bool coarse; /* its remembered set has overflowed */
};

/* The region around an address. Linear in a region's size. Fails with LULL_NOT_IN_HEAP. */
lull_status lull_get_region(const void *address, struct lull_region *region);

/* Totals since lull_regions_start. Sizes are in bytes, times in the unit of lull_port_clock. */
struct lull_region_counters {
    uint64_t copied;
    uint64_t promoted; /* by copying, or in place */
    uint64_t work;     /* a part of `mark_work` in <lull/stats.h> */
    uint64_t longest_pause;
    size_t young_collections;
    size_t mixed_collections;
    size_t compactions;
    size_t abandoned;     /* collections that would have overrun, and promoted all in place */
    size_t short_of_room; /* those that left objects where they were for lack of it */
    size_t refined_cards;
    size_t coarsened; /* remembered sets */
};

struct lull_region_stats {
    size_t region_size;
    size_t regions[LULL_ROLES];
    size_t live[LULL_ROLES];
    size_t eden_size;  /* what may be allocated between two young collections, at present */
    size_t card_bytes; /* cards and remembered sets */
    size_t own_bytes;  /* all that regions add to Lull's tables, those included */
    struct lull_region_counters counters;
};

/* Linear in the size of the pool. */
lull_status lull_get_region_stats(struct lull_region_stats *stats);

#ifdef __cplusplus
}
#endif
#endif
