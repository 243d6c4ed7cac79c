/* How a typed object names its type.
 *
 * Its last four bytes hold an index into a table of the types seen so far, and a check of that
 * index against the object's place. An overrun can damage this type word, but cannot send the
 * marker to a layout that is none.
 *
 * One that starts and ends on a multiple of four rows has the index in the owners' bytes of its
 * second to fourth row instead, where no block starts. So a page holds a type of a page's size. */
#ifndef LULL_TRACE_TYPES_H
#define LULL_TRACE_TYPES_H

#include "marker.h"
#include <lull/type.h>

typedef uint32_t __attribute__((may_alias)) type_word;

/* From the low bits up: the index, the unused bytes before the word, the check. */
enum {
    TYPE_INDEX_BITS = 12,
    TYPE_SLACK_BITS = 4,
    TYPE_CHECK_SHIFT = TYPE_INDEX_BITS + TYPE_SLACK_BITS
};

/* A type's shape: these flags, and above them a bit for each word that is a strong pointer. */
enum {
    MAPPED = 1, /* those bits tell all that the marker needs */
    HAS_WEAK_FIELDS = 2,
    HAS_FINALIZER = 4,
    LEADS_OUTWARD = 8, /* what it refers to can change with no store into it */
    MAP_SHIFT = 4,
    MAP_WORDS = 32 - MAP_SHIFT
};

/* Up to this size, an object is zeroed and typed in the same masked step that makes it. */
enum {
    MOST_BYTES_IN_ONE_STEP = 128
};

/* A type, and what the fast paths need of it, worked out once. */
struct type_slot {
    const struct lull_type *type;
    uint32_t shape;
    uint16_t lone;           /* the low half of the type word of an object of one element */
    uint8_t made_granules;   /* that object's size, if lull_new can make it in one step; else 0 */
    uint8_t traced_granules; /* the same, if the map is enough to trace it */
};

/* Open addressing by the type's address. Made at the first typed allocation; a slot is filled once,
 * with the mask held. */
struct type_table {
    OWN_CACHE_LINE struct type_slot *slots;
    size_t last; /* the number of slots is a power of two */

    /* Pointers, so that a program with no typed objects, or no weak fields, links neither. The
     * first pushes at most `most` candidates, from `progress` on or if that is NULL from the start,
     * and returns true at the end. */
    bool (*trace)(struct marker *marker, granule start, granule end, struct progress *progress,
                  size_t most);
    void (*wipe_stack)(struct marker *marker); /* down to its `typed_sp` */
    bool (*SHARED watch)(const void *object);  /* see struct lull_field_kind */
};

PLACE_STATE(TYPES, struct type_table, MARKER_END);
#define lull_types STATE(TYPES, struct type_table)

/* What a type word says. */
struct contents {
    const struct lull_type *type; /* NULL if the word is damaged */
    size_t bytes;
    uint32_t shape;
};

static inline size_t type_home(const struct type_table *table, const struct lull_type *type)
{
    return (size_t)((uint32_t)(word)type * 0x9E3779B1U >> 20) & table->last;
}

/* Gives the table its zeroed slots, which the main marker's nested progress follows. */
void lull_types_start(struct type_slot *slots, size_t count);

/* Enters a type if it is new and sound, and returns its slot; or NULL. Anywhere, after that. */
const struct type_slot *lull_type_intern(const struct lull_type *type, lull_status *why);

/* Sends every lull_new to HOOK_NEW, which someone has begun to listen to. Returns the union of all
 * shapes so far. */
uint32_t lull_types_divert(void);

static inline bool is_made_in_one_step(const struct lull_type *type, uint32_t shape)
{
    return type->size <= MOST_BYTES_IN_ONE_STEP && !(shape & (HAS_WEAK_FIELDS | HAS_FINALIZER));
}

static inline size_t index_of_slot(const struct type_slot *slot)
{
    return slot->lone % (1U << TYPE_INDEX_BITS);
}

static inline size_t granules_for_typed(size_t bytes)
{
    return granule_of(bytes + sizeof(type_word) + GRANULE_BYTES - 1);
}

static inline type_word *type_word_of(granule end)
{
    return (type_word *)address_of(end) - 1;
}

static inline uint32_t type_word_seal(granule start, uint32_t low_half)
{
    return low_half | (~(uint32_t)start + low_half * 0x9E5U) << TYPE_CHECK_SHIFT;
}

static inline uint16_t type_word_half(size_t index, size_t bytes)
{
    size_t slack = granules_for_typed(bytes) * GRANULE_BYTES - sizeof(type_word) - bytes;
    return (uint16_t)(index | slack << TYPE_INDEX_BITS);
}

enum {
    TYPE_ASIDE_GRANULES = 4 * ROW_GRANULES,
    TYPE_ASIDE_BITS = 7 /* in each byte, which must not pass for a raw page's */
};

/* Those bytes; or NULL if it has a type word, as all in regions do, whose objects move. */
static inline uint8_t *type_aside(granule start, granule end)
{
    if (LIKELY((start | end) % TYPE_ASIDE_GRANULES))
        return NULL;
    const struct bank *bank = lull_bank_of(start);
    return owner_of(bank, start) == LAST_SPACE ? NULL : bank->owners + row_number(bank, start) + 1;
}

/* Gives a block its type and size, in either way. */
void lull_type_write(granule start, granule end, size_t index, size_t bytes);
struct contents lull_type_read_aside(granule start, granule end);

static inline struct contents type_word_read(const struct type_table *table, granule start,
                                             granule end)
{
    if (UNLIKELY(type_aside(start, end)))
        return lull_type_read_aside(start, end);
    uint32_t sealed = *type_word_of(end);
    uint32_t low_half = sealed % (1U << TYPE_CHECK_SHIFT);
    size_t index = low_half % (1U << TYPE_INDEX_BITS);
    size_t room = (end - start) * GRANULE_BYTES - sizeof(type_word);
    size_t slack = low_half >> TYPE_INDEX_BITS;

    struct contents contents = {NULL, room, 0};
    if (LIKELY(sealed == type_word_seal(start, low_half) && index <= table->last &&
               slack <= room)) {
        contents.type = table->slots[index].type;
        contents.shape = table->slots[index].shape;
        contents.bytes = room - slack;
    }
    return contents;
}

#endif
