/* Every form of store that could hold a pointer, in plain C and C++ with no word of Lull.
 *
 * Each copies the two pointers at from[1] and from[2] to the same places in `to`. It may copy all
 * FORM_WORDS words. The caller has no other pointer to either object, nor to `from`. */
#ifndef TESTS_PLUGIN_FORMS_H
#define TESTS_PLUGIN_FORMS_H

#include <stddef.h>

enum {
    FORM_WORDS = 7
};

/* clang-format off */
#if defined(__x86_64__) && __STDC_HOSTED__
#define HOSTED_FORMS(X) X(mempcpy) X(bcopy) X(wmemcpy) X(checked_memcpy) X(masked) X(masked_loop)
#else
#define HOSTED_FORMS(X)
#endif

/* These move each pointer in one piece, so its object may move meanwhile. */
#define WHOLE_FORMS(X) \
    X(pointer) X(integer) X(floating) X(union) X(volatile) X(packed) X(pair) X(double_word) \
    X(struct) X(returned_struct) X(passed_struct) X(vector) X(wide_vector) X(nontemporal) \
    X(loop) X(far_index) X(from_one) X(chosen) X(rebased) X(swap) X(helper) X(memcpy) \
    X(short_memcpy) X(ragged_memcpy) X(memcpy_by_address) X(memmove_up) X(memmove_down) \
    X(atomic_store) X(atomic_exchange) X(atomic_compare) X(atomic_arithmetic) X(constructor) \
    X(assignment) X(closure) HOSTED_FORMS(X)

#define PIECEWISE_FORMS(X) \
    X(tagged) X(bit_field) X(halves) X(bytes) X(bytes_backwards) X(volatile_bytes) \
    X(shifted_bytes) X(byte_helper) X(byte_swap) X(straddling_words) X(misaligned_memcpy) \
    X(tiny_memcpy) X(volatile_struct) X(atomic_struct) X(foreign_result)
/* clang-format on */

#ifdef __cplusplus
extern "C" {
#endif

#define DECLARE_FORM(name) void form_##name(void **to, void **from);
WHOLE_FORMS(DECLARE_FORM)
PIECEWISE_FORMS(DECLARE_FORM)

struct block {
    void *words[FORM_WORDS];
};

/* In helpers.c, where only link-time optimisation sees them. */
void put_pointer(void **place, void *pointer);
void put_byte(char *place, char byte);
struct block get_block(const struct block *block);
void put_block(struct block *place, struct block block);

/* In outside.c, which is built without the plugin. */
size_t unknown(size_t value);
struct block get_foreign_block(const struct block *block);

#ifdef __cplusplus
}
#endif
#endif
