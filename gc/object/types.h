/* How a typed object names its type.
 *
 * Its last four bytes hold an index into a table of the types seen so far, and a check of that
 * index against the object's place. An overrun can spoil this type word, but cannot send the
 * marker to a layout that is none. */
#ifndef LULL_OBJECT_TYPES_H
#define LULL_OBJECT_TYPES_H

#include "../memory/granule.h"
#include <lull/type.h>

typedef uint32_t __attribute__((may_alias)) type_word;

/* From the low bits up: the index, the unused bytes before the word, the check. */
enum {
    TYPE_INDEX_BITS = 12,
    TYPE_SLACK_BITS = 4,
    TYPE_CHECK_SHIFT = TYPE_INDEX_BITS + TYPE_SLACK_BITS
};

/* Open addressing by the type's address. Made at the first typed allocation; a slot is filled once,
 * with the mask held. */
struct type_table {
    const struct lull_type **slots;
    size_t last; /* the number of slots is a power of two */
};

/* What a type word says. */
struct contents {
    const struct lull_type *type; /* NULL if the word is spoilt */
    size_t bytes;
};

static inline size_t type_home(const struct type_table *table, const struct lull_type *type)
{
    return (size_t)((uint32_t)(word)type * 0x9E3779B1U >> 20) & table->last;
}

/* Enters a type if it is new and sound, and returns its index; or reports why not, and SIZE_MAX. */
size_t lull_type_index(const struct lull_type *type);

static inline type_word *type_word_of(granule end)
{
    return (type_word *)address_of(end) - 1;
}

static inline uint32_t type_word_seal(granule start, uint32_t low_half)
{
    return low_half | (~(uint32_t)start + low_half * 0x9E5U) << TYPE_CHECK_SHIFT;
}

static inline void type_word_write(granule start, granule end, size_t index, size_t bytes)
{
    size_t slack = (end - start) * GRANULE_BYTES - sizeof(type_word) - bytes;
    *type_word_of(end) = type_word_seal(start, (uint32_t)(index | slack << TYPE_INDEX_BITS));
}

static inline struct contents type_word_read(const struct type_table *table, granule start,
                                             granule end)
{
    uint32_t sealed = *type_word_of(end);
    uint32_t low_half = sealed % (1U << TYPE_CHECK_SHIFT);
    size_t index = low_half % (1U << TYPE_INDEX_BITS);
    size_t room = (end - start) * GRANULE_BYTES - sizeof(type_word);
    size_t slack = low_half >> TYPE_INDEX_BITS;

    struct contents contents = {NULL, room};
    if (LIKELY(sealed == type_word_seal(start, low_half) && index <= table->last &&
               slack <= room)) {
        contents.type = table->slots[index];
        contents.bytes = room - slack;
    }
    return contents;
}

#endif
