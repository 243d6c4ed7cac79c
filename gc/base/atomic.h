/* Memory that is read without the protection under which it is written. On one CPU the other party
 * is a handler or a preempting thread, and only the compiler has to be kept in order. */
#ifndef LULL_BASE_ATOMIC_H
#define LULL_BASE_ATOMIC_H

#include "word.h"

#ifdef LULL_SMP

/* A lock cannot stand in for them, since the program's own stores would not take it. */
_Static_assert(
    __atomic_always_lock_free(sizeof(word), 0),
    "LULL_SMP needs atomic instructions, and this CPU has none: keep the heap to one CPU");

#define SEVERAL_CPUS 1
#define CACHE_LINE 64
#define OWN_CACHE_LINE _Alignas(CACHE_LINE)

/* For a flag or a pointer that is seldom written. All CPUs agree on the order of its accesses.
 * Call such a pointer as (*pointer)(...): without the star, GCC 12 loads it in no order. */
#define SHARED _Atomic

/* For what is written too often for that. Who reads a value sees all that its writer did before. */
#define ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define RELEASE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

/* Keeps every access on its side of this line, as any CPU sees them. */
static inline void cpu_fence(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* Starts to take a cache line from the CPU that wrote it last, so that an atomic write need not
 * stand still for that. Any address will do. */
static inline void claim_line(word address)
{
#ifdef LULL_CPU_CLAIM_LINE
    LULL_CPU_CLAIM_LINE(address);
#else
    __builtin_prefetch((const void *)address, 1);
#endif
}

/* For a word that has several writers at a time. */
static inline void set_bits_at_once(word *place, word bits)
{
    __atomic_fetch_or(place, bits, __ATOMIC_RELEASE);
}

static inline void clear_bits_at_once(word *place, word bits)
{
    if (ACQUIRE(*place) & bits)
        __atomic_fetch_and(place, ~bits, __ATOMIC_RELEASE);
}

/* Zeroes a word unless it has changed. Needs this CPU's interrupts masked. */
static inline void clear_if_still(any_word *place, word value)
{
    __atomic_compare_exchange_n(place, &value, 0, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

static inline void replace_if_still(any_word *place, word value, word next)
{
    __atomic_compare_exchange_n(place, &value, next, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

/* copy_bytes into an object that a marker on another CPU may be tracing already. */
static inline void publish_bytes(void *to, const void *from, size_t bytes)
{
    size_t words = bytes / sizeof(word);
    for (size_t i = 0; i < words; i++)
        RELEASE(((any_word *)to)[i], ((const any_word *)from)[i]);
    copy_bytes((any_word *)to + words, (const any_word *)from + words, bytes % sizeof(word));
}

#else

#define SEVERAL_CPUS 0
#define OWN_CACHE_LINE
#define SHARED
#define ACQUIRE(place) (place)
#define RELEASE(place, value) ((void)((place) = (value)))

static inline void cpu_fence(void)
{
}

static inline void claim_line(word address)
{
    (void)address;
}

static inline void set_bits_at_once(word *place, word bits)
{
    *place |= bits;
}

static inline void clear_bits_at_once(word *place, word bits)
{
    *place &= ~bits;
}

static inline void clear_if_still(any_word *place, word value)
{
    if (*place == value)
        *place = 0;
}

static inline void replace_if_still(any_word *place, word value, word next)
{
    if (*place == value)
        *place = next;
}

static inline void publish_bytes(void *to, const void *from, size_t bytes)
{
    copy_bytes(to, from, bytes);
}

#endif

/* A test that only another CPU can make true, by changing what the caller has just read. */
#define RACED(condition) (SEVERAL_CPUS && (condition))

#endif
