/* Allocation compiled into the caller, for hot loops. It pays most when the size is a constant.
 *
 * These behave just as their namesakes in <lull.h>, and call them whenever there is more to do than
 * to move a pointer. Code that uses them must be compiled against the library that it links. */
#ifndef LULL_INLINE_H
#define LULL_INLINE_H

#include <lull/port.h>

#ifdef __cplusplus
extern "C" {
#endif

static inline void *lull_alloc_inline(size_t size);
static inline void *lull_alloc_data_inline(size_t size);

/* The rest is not for programs. */

/* A build may give the mask as macros; the host's inline.h does. */
#ifndef LULL_CPU_MASK
#define LULL_CPU_MASK() lull_port_mask()
#define LULL_CPU_UNMASK(saved) lull_port_unmask(saved)
#endif

/* A held hole, shorter than a tile, that allocation bumps through. Changed with the mask held. */
struct lull_buffer {
    size_t room; /* granules; 0 if there is no hole */
    uintptr_t start;
    void *bank;

    /* In the default heap's alone. */
    size_t rounding;     /* what is added to a size, the spare byte included */
    size_t inline_below; /* sizes that lull_bump may serve */
};

/* The default heap's. It is static so that the fast path need not test for lull_init. */
extern struct lull_buffer lull_buffer;

/* Words of a bank, and of a row of its side table. */
enum {
    LULL_BANK_ROW_BIAS = 0,
    LULL_BANK_SWEPT = 1,
    LULL_ROW_DATA = 0,
    LULL_ROW_PLAIN = 1,
    LULL_ROW_WORDS = 4,
    LULL_ROW_GRANULES = 8 * sizeof(uintptr_t)
};

/* Cuts a white object from the buffer, or returns false. */
static inline bool lull_bump(size_t size, size_t plane, void **object)
{
    const size_t granules = size / (2 * sizeof(uintptr_t)) + 1;
    const uintptr_t saved = LULL_CPU_MASK();
    const uintptr_t *bank = (const uintptr_t *)lull_buffer.bank;
    const uintptr_t start = lull_buffer.start + lull_buffer.room - granules;
    if (__builtin_expect(size >= lull_buffer.inline_below || granules >= lull_buffer.room ||
                             start >= bank[LULL_BANK_SWEPT],
                         0)) {
        LULL_CPU_UNMASK(saved);
        return false;
    }
    lull_buffer.room -= granules;
    uintptr_t row =
        bank[LULL_BANK_ROW_BIAS] + start / LULL_ROW_GRANULES * LULL_ROW_WORDS * sizeof row;
    ((uintptr_t *)row)[plane] |= (uintptr_t)1 << start % LULL_ROW_GRANULES;

    /* It must be an address that a scan can recognise before anything else runs. */
    uintptr_t *words = (uintptr_t *)(start * 2 * sizeof(uintptr_t));
    __asm__ volatile("" : "+r"(words)::"memory");
    LULL_CPU_UNMASK(saved);

    __builtin_prefetch((const void *)((uintptr_t)words - 512), 1); /* for objects to come */
    for (size_t i = 0; plane == LULL_ROW_PLAIN && i < granules; i++) {
        words[2 * i] = words[2 * i + 1] = 0;
        __asm__ volatile("" ::: "memory"); /* or the loop becomes a call to memset */
    }
    *object = words;
    return true;
}

static inline void *lull_alloc_inline(size_t size)
{
    void *object;
    return lull_bump(size, LULL_ROW_PLAIN, &object) ? object : lull_alloc(size);
}

static inline void *lull_alloc_data_inline(size_t size)
{
    void *object;
    return lull_bump(size, LULL_ROW_DATA, &object) ? object : lull_alloc_data(size);
}

#ifdef __cplusplus
}
#endif
#endif
