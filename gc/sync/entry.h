/* The way in for a call that may collect.
 *
 * Padding, and variables that are not set yet, still hold what earlier calls left there. So such a
 * call spills the registers before it has any frame, and the scan of its stack starts from there.
 * What it needs to keep alive must be among its arguments. On the way out it zeroes the stack that
 * it has used, where the program's next frames would find the marker's pointers. */
#ifndef LULL_SYNC_ENTRY_H
#define LULL_SYNC_ENTRY_H

#include "../base/word.h"
#include <lull/cpu.h>

#ifdef __OPTIMIZE__
#define OPTIMISED 1
#else
#define OPTIMISED 0
#endif

/* Clang's frames are larger, and so are those that are rounded up to 16 bytes. */
#ifdef __clang__
#define MORE_PAIRS (__BIGGEST_ALIGNMENT__ > 8 ? 22 : 12)
#else
#define MORE_PAIRS (__BIGGEST_ALIGNMENT__ > 8 ? 16 : 0)
#endif

#define UNOPTIMISED(pairs) (WORD_BITS == 64 ? (pairs) : (pairs)*4 / 3)

/* The stack to zero, in pairs of words. It is no more than such calls use anyway. */
enum stack_use {
    USED_NO_STACK = 0,
    USED_BY_SMALL_PLAN = OPTIMISED ? 26 : 60,
    USED_TO_TAKE = OPTIMISED ? 32 : UNOPTIMISED(72),
    USED_TO_COLLECT = OPTIMISED ? 55 + MORE_PAIRS : UNOPTIMISED(130),
    USED_TO_COLLECT_AND_TAKE = OPTIMISED ? 71 + MORE_PAIRS : UNOPTIMISED(172)
};

/* Gets the three arguments as `words`, and ends with leave_with. */
typedef void entered(void *words, const void *sp);

static inline word argument(const void *words, size_t number)
{
    return ((const word *)words)[number];
}

static inline void leave_with(void *words, word result, size_t stack_use)
{
    ((word *)words)[0] = result;
    ((word *)words)[1] = stack_use;
}

#ifndef LULL_CPU_ENTERS
static inline void *enter_in_c(entered *body, word first, word second, word third)
{
    word words[] = {first, second, third};
    lull_cpu_spill(body, words);
    return (void *)words[0];
}
#define lull_cpu_enter enter_in_c
#define lull_cpu_enter_to_ask enter_in_c
#endif

/* A function that only enters is a DOORWAY, and an optimiser makes it one jump. GCC is told to at
 * -O0 too. Clang cannot be, so there the frame is filled up to its alignment with zeros: PAD takes
 * the number of the function's parameters. */
#if OPTIMISED || defined(__clang__)
#define DOORWAY
#else
#define DOORWAY __attribute__((optimize("O2")))
#endif

#if OPTIMISED || !defined(__clang__)
#define PAD(parameters) (void)0
#else
#define PAD(parameters) __attribute__((unused)) word PAD_##parameters
#define PAD_0 first_pad = 0, second_pad = 0
#define PAD_1 first_pad = 0
#define PAD_3 PAD_0, third_pad = 0
#endif

#define ENTER(body, first, second, third) \
    lull_cpu_enter(body, (word)(first), (word)(second), (word)(third))
#define ENTER_TO_ASK(body, first, second, third) \
    lull_cpu_enter_to_ask(body, (word)(first), (word)(second), (word)(third))

#endif
