/* How a typed object names its type.
 *
 * Its last four bytes hold an index into a table of the types seen so far, and a check of that
 * index against the object's place. An overrun can spoil this type word, but cannot send the
 * marker to a layout that is none. */
#ifndef LULL_OBJECT_TYPES_H
#define LULL_OBJECT_TYPES_H

#include "../base/shared.h"
#include "../memory/granule.h"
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
    HAS_ENDING = 4,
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
    struct type_slot *slots;
    size_t last;                              /* the number of slots is a power of two */
    bool (*SHARED watch)(const void *object); /* the seam to weak fields */
};

/* What a type word says. */
struct contents {
    const struct lull_type *type; /* NULL if the word is spoilt */
    size_t bytes;
    uint32_t shape;
};

static inline size_t type_home(const struct type_table *table, const struct lull_type *type)
{
    return (size_t)((uint32_t)(word)type * 0x9E3779B1U >> 20) & table->last;
}

/* Enters a type if it is new and sound, and returns its slot; or reports why not. */
const struct type_slot *lull_type_enter(const struct lull_type *type);

/* The `count` that makes an object of this size; or reports why it cannot be resized, and SIZE_MAX.
 */
size_t lull_type_count(const struct contents *contents, size_t size);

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

static inline struct contents type_word_read(const struct type_table *table, granule start,
                                             granule end)
{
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
