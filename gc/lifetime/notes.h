/* Notes: what a feature remembers about single objects, such as that one is pinned.
 *
 * A note is Lull's own memory and names its object by granule, so it keeps nothing alive. It is in
 * one list, which a cycle goes through a step at a time, and in its feature's index by object.
 *
 * The index is a fixed array of digital search trees, which branch on the bits of a hash. Unlike a
 * hash table it never grows, so no step ever rehashes; the array follows the pool's size, so the
 * trees stay shallow; and no path passes more other objects than a word has bits.
 *
 * Everything here needs the lock, unless it says otherwise. */
#ifndef LULL_LIFETIME_NOTES_H
#define LULL_LIFETIME_NOTES_H

#include "../base/core.h"
#include "../memory/chunk.h"

/* A feature puts this first in a struct of its own. */
struct note {
    granule object; /* 0 while it is out of the index */
    struct note *children[2];
    struct notes *list;
    struct note *next;
    struct note **link; /* what points to it in the list */
};

/* New notes go in front, so a pass that is under way does not meet them. */
struct notes {
    struct note *first;
    struct note *cursor; /* the next that the pass will meet */
};

/* A feature puts this first in its state, which is made at its first use. */
struct feature {
    struct extension extension;
    struct note **trees;
    unsigned shift; /* from a hash to its tree */
};

struct feature_model {
    struct extension hooks;
    size_t size;             /* of the state, which starts out zero */
    unsigned most_tree_bits; /* at least 1 */
};

/* The feature's state, or NULL if it is not in use. Needs no lock. */
void *lull_feature_find(const struct feature_model *model);

/* The same, made if need be. Without the lock; reports a failure. */
void *lull_feature_start(const struct feature_model *model);

/* A walk down the one path on which an object's notes can lie. */
struct search {
    granule object;
    struct note **link;
    word path;
};

void lull_search_begin(struct search *search, const struct feature *feature, granule object);

/* The object's next note, or NULL. The index must not have changed since the search began. */
struct note *lull_search_next(struct search *search);

/* The object's note in `list`, or in any if that is NULL. */
struct note *lull_note_find(const struct feature *feature, const struct notes *list,
                            granule object);

/* The same, or else a new one of `size` bytes that are otherwise zero. It lets go of the lock while
 * it allocates, and keeps the object alive meanwhile. Reports a failure. */
struct note *lull_note_make(struct feature *feature, struct notes *list, granule object,
                            size_t size);

void lull_note_unindex(struct feature *feature, struct note *note);

/* Moves a note to another list, or to none. */
void lull_note_move(struct note *note, struct notes *list);

/* Takes it out of both, and frees it. */
void lull_note_drop(struct feature *feature, struct note *note);

/* A step of a pass. The note that it returns may be dropped or moved. */
static inline struct note *notes_next(struct notes *list)
{
    struct note *note = list->cursor;
    if (note)
        list->cursor = note->next;
    return note;
}

/* The same for a `clear` hook, whose first call starts the pass. */
static inline struct note *notes_next_to_clear(struct notes *list, struct round *round)
{
    if (!round->part++)
        list->cursor = list->first;
    return notes_next(list);
}

/* What dropping a note costs, and looking one up, in words scanned. */
enum {
    DROP_WORK = 64,
    SEARCH_WORK = 8
};

static inline bool is_white(granule object)
{
    return row_white(row_of(lull_bank_of(object), object)) & bit_of(object);
}

/* Whether the sweep that follows this clearing will take the object around `address`. Needs the
 * lock or the mask. */
bool lull_is_doomed(word address);

/* Whether the caller is a finalizer or pre-finalizer, and the object around `address` is dead. */
static inline bool is_dying(word address)
{
    const struct deathwatch *deathwatch = lull_core->deathwatch;
    return deathwatch && deathwatch->is_dying(address);
}

/* Both are lull_check_thread, without the lock. The first also refuses to bring back a dead object.
 * The second is for a call that only reads or lets go, which a pre-finalizer may make. */
lull_status lull_check_addition(const void *address);
lull_status lull_check_release(void);

/* lull_object_find, for those who need only the start. */
lull_status lull_note_subject(const void *address, granule *object);

/* The cause of the failure that has just been reported. */
static inline lull_status reported_error(void)
{
    return lull_report(lull_take_error());
}

#endif
