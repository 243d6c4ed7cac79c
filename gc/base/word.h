/* Machine words, and the few things that the core asks of the compiler. */
#ifndef LULL_BASE_WORD_H
#define LULL_BASE_WORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In case the plugin is given for every file of a project. */
#ifndef LULL_NO_BARRIER_IN_FILE
#define LULL_NO_BARRIER_IN_FILE
#endif

typedef uintptr_t word;

/* A word of the user's memory, whatever type the user gave it. */
typedef uintptr_t __attribute__((may_alias)) any_word;

enum {
    WORD_BITS = sizeof(word) * 8,
    WORD_BITS_SHIFT = sizeof(word) == 8 ? 6 : 5
};

_Static_assert(sizeof(word) == 4 || sizeof(word) == 8, "Lull serves 32 and 64 bits");
_Static_assert(sizeof(word) == sizeof(size_t) && sizeof(word) == sizeof(void *), "flat addresses");

/* Guards fast paths that duplicate a general path, so that -Os drops them. */
#ifdef __OPTIMIZE_SIZE__
#define FAVOUR_SPEED 0
#define NOINLINE_FOR_SPEED
#define INLINE_IF_FAST NOINLINE
#else
#define FAVOUR_SPEED 1
#define NOINLINE_FOR_SPEED NOINLINE
#define INLINE_IF_FAST ALWAYS_INLINE
#endif

/* Calls inline_NAME, or at -Os its one copy, lull_NAME. */
#define INLINE_FOR_SPEED(name) (FAVOUR_SPEED ? inline_##name : lull_##name)

/* A helper of several public functions is ALWAYS_INLINE if a small program links only one of them.
 */
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE __attribute__((always_inline)) inline
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For functions that read whole stacks and sections: red zones, padding and all. */
#define READS_ANYTHING __attribute__((no_sanitize("address")))

/* A word of a stack, a root or a conservative object, which its owner may be writing with `=` on
 * another CPU. No other access is hidden from ThreadSanitizer. This race is harmless: an aligned
 * word is read whole, its value is only a candidate, and a rescan that may have seen a stale one is
 * spoilt, or in strict mode has the barrier. */
#ifdef LULL_SMP
__attribute__((no_sanitize("address", "thread"))) static inline word
read_conservatively(const any_word *at)
{
    return *at;
}
#else
#define read_conservatively(at) (*(at))
#endif

/* Keeps memory accesses on their side of this line, as a handler on the same CPU sees them. */
static inline void compiler_fence(void)
{
    __asm__ volatile("" ::: "memory");
}

/* Makes the compiler hold `pointer` as an address from here on. Otherwise it may keep only the
 * granule number that it came from, which no scan would recognise. */
static inline void *as_address(void *pointer)
{
    __asm__ volatile("" : "+r"(pointer)::"memory");
    return pointer;
}

/* At -Os, makes the compiler forget what it knows of a value. Otherwise it may copy the code that
 * follows for each case that it can tell apart. */
static ALWAYS_INLINE word opaque(word value)
{
    if (!FAVOUR_SPEED)
        __asm__("" : "+r"(value));
    return value;
}

/* For a struct of which a function uses many members: it then reaches them by short offsets from
 * this pointer, which takes less code. */
static ALWAYS_INLINE void *as_base(void *pointer)
{
    return FAVOUR_SPEED ? pointer : (void *)opaque((word)pointer);
}

/* Neither takes 0. */
#ifdef LULL_CPU_HAS_BIT_SCAN
static inline unsigned lowest_bit(word bits)
{
    return (unsigned)(sizeof bits > sizeof(long) ? __builtin_ctzll(bits) : __builtin_ctzl(bits));
}

static inline unsigned highest_bit(word bits)
{
    return (WORD_BITS - 1) ^
           (unsigned)(sizeof bits > sizeof(long) ? __builtin_clzll(bits) : __builtin_clzl(bits));
}
#else
static inline unsigned highest_bit(word bits)
{
    unsigned index = 0;
    for (unsigned step = WORD_BITS / 2; step; step /= 2) {
        if (bits >> step) {
            bits >>= step;
            index += step;
        }
    }
    return index;
}

static inline unsigned lowest_bit(word bits)
{
    return highest_bit(bits & -bits);
}
#endif

static inline word min_of(word a, word b)
{
    return a < b ? a : b;
}

static inline word max_of(word a, word b)
{
    return a > b ? a : b;
}

/* True for 0 too, which callers read as "the default". */
static inline bool is_power_of_two(word value)
{
    return !(value & (value - 1));
}

static inline word round_down(word value, word power_of_two)
{
    return value & -power_of_two;
}

static inline word round_up(word value, word power_of_two)
{
    return round_down(value + power_of_two - 1, power_of_two);
}

/* Some CPUs cannot divide, and there is no libgcc. `divisor` is not 0. */
word lull_divide_by_shifts(word dividend, word divisor);

static inline word lull_divide(word dividend, word divisor)
{
#ifdef LULL_CPU_HAS_DIVIDE
    return dividend / divisor;
#else
    return lull_divide_by_shifts(dividend, divisor);
#endif
}

/* The same for times and totals. Slow. */
uint64_t lull_divide_long(uint64_t dividend, uint64_t divisor);
uint64_t lull_multiply_long(uint64_t value, uint32_t factor);

/* Zeroes an even number of words, at least two. The fence stops the compiler from calling memset.
 */
static inline void zero_pairs(void *start, size_t bytes)
{
#ifdef LULL_CPU_ZERO
    if (bytes > 8 * sizeof(word)) {
        LULL_CPU_ZERO(start, bytes);
        return;
    }
#endif
    any_word *at = start;
    const any_word *end = at + bytes / sizeof(word);
    do {
        at[0] = 0;
        at[1] = 0;
        at += 2;
        compiler_fence();
    } while (at != end);
}

/* Any number of words, more slowly. */
static inline void zero_words(void *start, size_t bytes)
{
    for (size_t i = bytes / sizeof(word); i--;)
        ((volatile any_word *)start)[i] = 0;
}

/* The same for at least one. */
static inline void zero_up_to(void *start, const void *end)
{
    volatile any_word *at = start;
    do
        *at++ = 0;
    while (at != end);
}

/* Between aligned places. Whole words move in one piece, so that a scan never sees half a pointer.
 * The volatile accesses keep both loops from becoming calls to libc. */
static inline void copy_bytes(void *to, const void *from, size_t bytes)
{
    size_t words = bytes / sizeof(word);
    for (size_t i = 0; i < words; i++)
        ((volatile any_word *)to)[i] = ((const any_word *)from)[i];
    for (size_t i = words * sizeof(word); i < bytes; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
}

#endif
