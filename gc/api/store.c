/* Copying and swapping barriered pointers. */
#include "../sync/context.h"
#include <lull/store.h>

/* A pointer, not a word, so that the compiler keeps it in a form that a scan would recognise. */
typedef void *__attribute__((may_alias)) any_pointer;

static void copy_tail(volatile char *to, const volatile char *from, size_t at, size_t size)
{
    for (size_t i = at; i < size; i++)
        to[i] = from[i];
}

/* Each word gets the barrier before the next is touched. With an overlap, a later barrier would
 * leave a moment in which a pointer's only copy lay in the part that the marker had passed. */
lull_status lull_copy(void *to, const void *from, size_t size)
{
    if (((word)to | (word)from) % sizeof(word))
        return lull_report(LULL_MISALIGNED);
    /* Volatile, so that both stay in sight whatever the loops are turned into. */
    any_pointer *volatile target = to;
    const any_pointer *volatile source = from;
    size_t words = size / sizeof(word);

    if ((word)to - (word)from >= size) {
        for (size_t i = 0; i < words; i++)
            LULL_STORE(target[i], ACQUIRE(source[i]));
        copy_tail((char *)target, (const char *)source, words * sizeof(word), size);
    } else {
        copy_tail(to, from, words * sizeof(word), size);
        for (size_t i = words; i--;)
            LULL_STORE(target[i], ACQUIRE(source[i]));
    }
    return LULL_OK;
}

lull_status lull_move(void *to, void *from, size_t size)
{
    lull_status status = lull_copy(to, from, size);
    if (status != LULL_OK)
        return status;
    for (size_t at = 0; at < size;) {
        char *place = (char *)from + at;
        bool whole = (word)place % sizeof(word) == 0 && size - at >= sizeof(word) &&
                     (word)place + sizeof(word) - 1 - (word)to >= size + sizeof(word) - 1;
        if (whole)
            LULL_STORE(*(any_pointer *)place, NULL);
        else if ((word)place - (word)to >= size)
            *(volatile char *)place = 0;
        at += whole ? sizeof(word) : 1;
    }
    return LULL_OK;
}

void lull_store_word(volatile uintptr_t *slot, uintptr_t value)
{
    LULL_STORE(*(volatile any_pointer *)slot, (void *)value);
}

#if SEVERAL_CPUS || SOFT_MASK
/* The mask would not keep out another CPU's LULL_STORE, or a signal's. */
static inline bool swap_at_once(volatile any_pointer *slot, const void *const *expected,
                                const void *pointer, void **old)
{
    if (!expected) {
        *old = __atomic_exchange_n(slot, (void *)pointer, __ATOMIC_SEQ_CST);
        return true;
    }
    *old = (void *)*expected;
    return __atomic_compare_exchange_n(slot, old, (void *)pointer, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}
#else
static inline bool swap_at_once(volatile any_pointer *slot, const void *const *expected,
                                const void *pointer, void **old)
{
    word saved = mask();
    *old = *slot;
    bool swaps = !expected || *old == *expected;
    if (swaps)
        *slot = (void *)pointer;
    unmask(saved);
    return swaps;
}
#endif

/* The barrier may follow at leisure, as it follows any store. */
static bool swap(volatile any_pointer *slot, const void *const *expected, const void *pointer,
                 void **old)
{
    bool swaps = swap_at_once(slot, expected, pointer, old);
    if (swaps && LULL_BARRIER_ON())
        lull_barrier(slot, pointer);
    return swaps;
}

void *lull_exchange(volatile void *slot, const void *pointer)
{
    void *old;
    swap(slot, NULL, pointer, &old);
    return old;
}

bool lull_compare_and_swap(volatile void *slot, const void *expected, const void *pointer)
{
    void *old;
    return swap(slot, &expected, pointer, &old);
}
