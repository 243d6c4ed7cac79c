/* More ways to write guarded memory, each with the barrier built in. Thread or handler.
 *
 * None of these calls waits for Lull's lock. */
#ifndef LULL_STORE_H
#define LULL_STORE_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

/* memmove for guarded memory: pointers, whole structs, or parts of either, with any overlap. Every
 * word is taken for a possible pointer. Not for weak or foreign fields. Linear in the size.
 * Fails with LULL_MISALIGNED unless both places are aligned to a pointer. */
lull_status lull_copy(void *to, const void *from, size_t size);

/* The same, and then zeroes what `to` does not cover of `from`, so that it keeps nothing alive. */
lull_status lull_move(void *to, void *from, size_t size);

/* Stores a pointer and returns the old one, in one step. */
#define LULL_EXCHANGE(lvalue, pointer) \
    ((__typeof__(lvalue))lull_exchange(&(lvalue), LULL_AS(lvalue, pointer)))

/* Stores `pointer` if `lvalue` holds `expected`, in one step, and says whether it did. */
#define LULL_COMPARE_AND_SWAP(lvalue, expected, pointer) \
    lull_compare_and_swap(&(lvalue), LULL_AS(lvalue, expected), LULL_AS(lvalue, pointer))

/* LULL_STORE for a LULL_TAGGED member, whether `value` is a reference or not. */
#define LULL_STORE_TAGGED(lvalue, value) lull_store_word(&(lvalue), (value))

/* Sets what decides which fields are traced: a vector's length, or a union's tag. Nothing is
 * reordered across it. Store the pointers that it admits after it, and load those that it shuts out
 * before. */
#define LULL_SET(lvalue, value)                                          \
    do {                                                                 \
        LULL_FENCE(__ATOMIC_SEQ_CST);                                    \
        LULL_PUBLISH((__typeof__(lvalue) volatile *)&(lvalue), (value)); \
        LULL_FENCE(__ATOMIC_SEQ_CST);                                    \
    } while (0)

/* For the macros above. */
#ifdef LULL_SMP
#define LULL_FENCE __atomic_thread_fence
#else
#define LULL_FENCE __atomic_signal_fence
#endif
#define LULL_AS(lvalue, pointer) (1 ? (pointer) : (lvalue)) /* the two types must agree */
void *lull_exchange(volatile void *slot, const void *pointer);
bool lull_compare_and_swap(volatile void *slot, const void *expected, const void *pointer);
void lull_store_word(volatile uintptr_t *slot, uintptr_t value);

#ifdef __cplusplus
}
#endif
#endif
