/* Side records: what a feature remembers about single objects, such as that one is pinned.
 *
 * A record is Lull's own memory and names its object by granule, so it keeps nothing alive. It is
 * in one list, which a cycle goes through a step at a time, and in its feature's index by object.
 *
 * The index is a fixed array of digital search trees, which branch on the bits of a hash. Unlike a
 * hash table it never grows, so no step ever rehashes; the array follows the pool's size, so the
 * trees stay shallow; and no path passes more other objects than a word has bits.
 *
 * Everything here needs the lock, unless it says otherwise. */
#ifndef LULL_FEATURES_SIDE_RECORD_H
#define LULL_FEATURES_SIDE_RECORD_H

#include "../trace/object.h"
#include "../trace/roots.h"

/* A feature puts this first in a struct of its own. */
struct side_record {
    granule object; /* 0 while it is out of the index */
    struct side_record *children[2];
    struct record_list *list;
    struct side_record *next;
    struct side_record **link; /* what points to it in the list */
};

/* New records go in front, so a pass that is under way does not meet them. */
struct record_list {
    struct side_record *first;
    struct side_record *cursor; /* the next that the pass will meet */
};

/* A feature puts this first in its state, which is made at its first use. */
struct feature {
    struct extension extension;
    struct side_record **trees;
    unsigned shift; /* from a hash to its tree */
    bool spreads;
};

struct feature_model {
    struct extension_ops ops;
    size_t size;             /* of the state, which starts out zero */
    unsigned most_tree_bits; /* at least 1 */
    uint32_t muted;          /* hooks that start turned off */
    /* An object may be in very many lists, and its records never change lists. A path then goes on
     * by the list's hash, and lull_search_next finds only some of them. */
    bool spreads;
};

/* The hooks through which a moving collection finds a feature's records, and rekeys them. */
bool lull_records_find(struct extension *self, void *event);
bool lull_records_follow(struct extension *self, void *event);
#define RECORD_HOOKS \
    [HOOK_FIND_RECORDS] = lull_records_find, [HOOK_OBJECT_MOVED] = lull_records_follow

/* The feature's state, or NULL if it is not in use. Needs no lock. */
void *lull_feature_find(const struct feature_model *model);

/* The same, but creates it on first use. Takes the lock; reports a failure. */
void *lull_feature_start(const struct feature_model *model);

/* A walk down the one path of the index on which an object's records can lie. */
struct search {
    granule object;
    struct side_record **link;
    word path;
    word path_after;
};

void lull_search_begin(struct search *search, const struct feature *feature, granule object);

/* The object's next record, or NULL. The index must not have changed since the search began. */
struct side_record *lull_search_next(struct search *search);

/* The object's record in `list`, or in any list if that is NULL. */
struct side_record *lull_record_find(const struct feature *feature, const struct record_list *list,
                                     granule object);

/* The same, or else a new record of `size` bytes that are otherwise zero. It releases the lock
 * while it allocates, and keeps the object alive meanwhile. Reports a failure. */
struct side_record *lull_record_make(struct feature *feature, struct record_list *list,
                                     granule object, size_t size);

void lull_record_unindex(struct feature *feature, struct side_record *record);

/* Moves a record to another list, or to none. */
void lull_record_move(struct side_record *record, struct record_list *list);

/* Takes a record out of the index and its list, and frees it. */
void lull_record_drop(struct feature *feature, struct side_record *record);

/* One step of a pass. The record that it returns may be dropped or moved. */
static inline struct side_record *records_next(struct record_list *list)
{
    ASSERT_LOCKED();
    struct side_record *record = list->cursor;
    if (record)
        list->cursor = record->next;
    return record;
}

/* The same for HOOK_CLEAR, whose first call starts the pass. */
static inline struct side_record *records_next_to_clear(struct record_list *list,
                                                        struct root_scan *scan)
{
    if (is_first_step(scan))
        list->cursor = list->first;
    return records_next(list);
}

/* The cost of dropping a record, and of looking one up, in the marker's units of work. */
enum {
    DROP_WORK = 64,
    SEARCH_WORK = 8
};

static inline bool is_white(granule object)
{
    return row_white(row_of(lull_bank_of(object), object)) & bit_of(object);
}

/* Whether the phase is clearing, and the object around `address` is white. Needs the lock or the
 * mask. */
bool lull_is_doomed(word address);

/* lull_check_thread for a call that only reads or drops a reference, which a pre-finalizer may make
 * with the lock held. So the caller must use lock_unless_held. */
lull_status lull_check_release(void);

/* A handle is a record's address, with a serial number in the bits that alignment leaves free. The
 * record keeps the handle's complement until it is released, by which a stale one is known. */
void *lull_handle_issue(const void *record, word *seal);

static inline void *record_of_handle(const void *handle)
{
    return address_of(granule_of((word)handle));
}

/* Whether it is in use, with its seal at that offset. Needs the lock or the mask. */
bool lull_handle_is_live(const void *handle, size_t seal_offset);

/* The object of HOOK_FREE. */
static inline granule freed_object(const void *event)
{
    return ((const struct release *)event)->object.start;
}

/* lull_object_find, for those who need only the start. */
lull_status lull_record_subject(const void *address, granule *object);

#endif
