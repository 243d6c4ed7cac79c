/* Walks over all objects, all roots, and the references (*links*) in either, for reports and
 * checks.
 *
 * They find the roots independently of the marker, so that they can check it. They change nothing,
 * allocate nothing, and work in any phase. The caller holds the lock and has stopped the world; or
 * has halted the whole system, as for lull_dump_stopped, so they must not assert the lock. */
#ifndef LULL_INSPECT_WALK_H
#define LULL_INSPECT_WALK_H

#include "../trace/object.h"

enum root_kind {
    ROOT_RANGE,
    ROOT_SLOTS,
    ROOT_PERMANENT, /* one link to each sealed object */
    ROOT_THREAD,    /* its record and its stack, which may be objects themselves */
    ROOT_REGISTERS,
    ROOT_STACK,
    ROOT_KEPT,  /* by an extension; it has no bounds */
    ROOT_OPAQUE /* the same, but its links cannot be listed */
};

struct root_place {
    enum root_kind kind;
    word start;
    word end;
    const struct lull_thread *thread; /* or NULL; a listed thread's lasts only for the callback */
    const char *name;                 /* of an extension's, or NULL */
};

static inline bool is_context(const struct root_place *root)
{
    return root && (root->kind == ROOT_STACK || root->kind == ROOT_REGISTERS);
}

static inline bool is_ambiguous(const struct root_place *root)
{
    return root->kind == ROOT_RANGE || is_context(root);
}

enum strength {
    LINK_EXACT,
    LINK_AMBIGUOUS, /* a word of conservative memory, which may only look like a pointer */
    LINK_WEAK
};

/* A reference to an object. It lies in a root, or else in another object. */
struct link {
    const struct root_place *root;
    const struct object *holder;
    const void *slot; /* NULL if it is not stored anywhere */
    word value;
    struct object target;
    enum strength strength;

    /* For a weak table's value, which this root keeps only while both are alive; otherwise 0. */
    granule table;
    granule key;

    /* In a typed holder: the place is `type[element].field[item]`. */
    const char *field;
    size_t element; /* NO_INDEX if there is only one */
    size_t item;    /* likewise */
};

#define NO_INDEX SIZE_MAX

/* Put it first in a struct of your own. Either callback may be NULL. */
struct walk {
    void (*root)(struct walk *walk, const struct root_place *root); /* before its links */
    void (*link)(struct walk *walk, const struct link *link);
    const void *sp; /* the caller's, from lull_cpu_spill; NULL if it is no mutator */
};

/* Takes the lock, stops the other CPUs, sets `walk->sp`, and calls `body`.
 * Fails as lull_check_thread does. */
lull_status lull_walk_locked(struct walk *walk, void (*body)(struct walk *walk));

void lull_walk_roots(struct walk *walk);
void lull_walk_values(struct walk *walk); /* only the ephemeron values among those */
void lull_walk_references(struct walk *walk, const struct object *holder);

/* Steps to the next object, by bank and then by address; start with walk_rewind. It includes
 * garbage that the sweep has yet to reach, as the statistics do. */
bool lull_walk_next(struct object *object);

/* Field by field, as clang at -O0 would make an initialiser a call to memset. */
static inline void walk_rewind(struct object *object)
{
    object->bank = NULL;
    object->start = 0;
}

/* The first object that starts from `from` on and before `end`, or 0. */
granule lull_walk_first(const struct bank *bank, granule from, granule end);

/* Whether marking has ended and left this object for the sweep. Its fields may dangle. */
bool lull_walk_is_garbage(const struct object *object);

/* The type's name, or "(plain)", "(data)" or "(damaged)". Never NULL. */
const char *lull_walk_type_name(const struct object *object);
const char *lull_walk_root_name(enum root_kind kind);

static inline struct object object_at(granule start)
{
    return (struct object){lull_bank_of(start), start};
}

/* The memory that it takes, which is more than its user asked for. */
static inline size_t object_bytes(const struct object *object)
{
    return (block_end(object->bank, object->start) - object->start) * GRANULE_BYTES;
}

static inline bool object_is_permanent(const struct object *object)
{
    return immortals_in_row(object->bank, object->start) & bit_of(object->start);
}

/* For the walks themselves. The caller has filled in where the link lies. */
void lull_walk_value(struct walk *walk, struct link *link, word value);
void lull_walk_words(struct walk *walk, struct link *link, word start, word end);

/* Like lull_walk_words, less the banks and stacks that a scan of a static range leaves out. */
void lull_walk_static(struct walk *walk, struct link *link, word start, word end);

/* Addresses to leave out. */
struct gap {
    word start;
    word end;
};

/* Replaces `*gap` with the range from `start` to `end`, if that starts sooner and ends after
 * `at`. */
static inline void consider_gap(struct gap *gap, word at, word start, word end)
{
    if (end > at && start < gap->start) {
        gap->start = start;
        gap->end = end;
    }
}

static inline void link_init(struct link *link, const struct root_place *root,
                             const struct object *holder, enum strength strength)
{
    link->root = root;
    link->holder = holder;
    link->slot = NULL;
    link->table = link->key = 0;
    link->strength = strength;
    link->field = NULL;
    link->element = link->item = NO_INDEX;
}

#endif
