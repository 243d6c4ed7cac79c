/* Pointers that are no plain addresses: page-table entries, and physical addresses.
 *
 *     static const struct lull_encoding sv39 = {
 *         .mask = 0x003ffffffffffc00, .shift = 2, .tag_mask = PTE_VALID, .tag = PTE_VALID};
 *     struct table { uintptr_t entries[512]; };
 *     static const struct lull_field table_fields[] = {LULL_ENCODED(struct table, entries, &sv39)};
 *
 * Only in such a field does an encoded word keep an object alive: not on a stack, in a register or
 * in a plain object. Neither that object nor the field's holder ever moves.
 *
 * None of these calls waits for Lull's lock. Thread or handler; constant time. */
#ifndef LULL_ENCODED_H
#define LULL_ENCODED_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A word is a reference if `(word & tag_mask) == tag` and `word & mask` is not 0. Its address is
 * then `((word & mask) << shift) + offset`, which may lie outside Lull's memory. The two masks
 * share no bit. An encoding never changes once a type that names it has an object. */
struct lull_encoding {
    uintptr_t mask;
    unsigned shift;
    uintptr_t offset; /* where physical address 0 is mapped */
    uintptr_t tag_mask;
    uintptr_t tag;
};

/* For a table of fields: a uintptr_t, or a fixed array of them. */
#define LULL_ENCODED(type, member, encoding)                                                 \
    LULL_FIELD(type, member,                                                                 \
               sizeof LULL_MEMBER(type, member) / sizeof(void *) +                           \
                   LULL_REQUIRE(sizeof LULL_MEMBER(type, member) % sizeof(void *) == 0,      \
                                "an encoded member is made of words as wide as a pointer") + \
                   LULL_REQUIRE(sizeof LULL_MEMBER(type, member) / sizeof(void *) < 1 << 20, \
                                "this member is too long"),                                  \
               0, &lull_encoded_kind, .data = LULL_AS_ENCODING(encoding))

/* LULL_STORE for such a word: it gets `pointer`, encoded, with the tag and the bits of `flags`. A
 * NULL `pointer` stores `flags` alone. To change only flags, or to store 0, `=` will do.
 * Fails with LULL_MISALIGNED if the mask cannot hold the address, or _BAD_ARGUMENT if `flags` would
 * change it or the tag; it then stores nothing. */
lull_status lull_store_encoded(volatile uintptr_t *slot, const struct lull_encoding *encoding,
                               const void *pointer, uintptr_t flags);

/* The address in such a word, or NULL, in a form that keeps its object alive. Use this to read a
 * word that you go on to clear: a compiler may put your own decoding off until too late. Nobody
 * else may clear the word meanwhile. */
void *lull_load_encoded(const volatile uintptr_t *slot, const struct lull_encoding *encoding);

/* The barrier without the store: call it after you have written a pointer to `address` in some way
 * of your own, into an encoded field or into memory that a provider or a LULL_CUSTOM function
 * traces. The cycle under way then keeps that object. Ignores any address that is in none. */
void lull_shade_object(const void *address);

/* For the macro above. */
extern const struct lull_field_kind lull_encoded_kind;
#define LULL_AS_ENCODING(encoding) (1 ? (encoding) : (const struct lull_encoding *)0)

#ifdef __cplusplus
}
#endif
#endif
