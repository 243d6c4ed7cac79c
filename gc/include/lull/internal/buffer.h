/* Not for programs: the bump allocator, which <lull/inline.h> shares with the library. */
#ifndef LULL_INTERNAL_BUFFER_H
#define LULL_INTERNAL_BUFFER_H

#include <lull/port.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A build may give the mask as macros; the Linux port's inline.h does. */
#ifndef LULL_CPU_MASK
#define LULL_CPU_MASK() lull_port_mask()
#define LULL_CPU_UNMASK(saved) lull_port_unmask(saved)
#define LULL_MASK_MAY_BE_SOFT 1
#else
#define LULL_MASK_MAY_BE_SOFT __STDC_HOSTED__
#endif

/* An allocation buffer: a reserved block that objects are cut from, top first. Its first granule is
 * never handed out, as that carries the block's own bits. Changed with the mask held. */
struct lull_buffer {
    size_t room; /* granules; 0 if there is no block */
    uintptr_t start;
    void *bank;
};

/* Who may take the fast path, on one CPU: a caller on the running thread's stack, unless it has
 * interrupted Lull. Any other could get an object that no scan would see. */
struct lull_gate {
    uintptr_t stack_low;
    uintptr_t stack_size;
    uintptr_t inline_size;     /* the same, or 0 if lull_bump_white may not serve */
    unsigned char rounding;    /* what is added to a size, the spare byte included */
    volatile signed char busy; /* in a process, where no mask keeps signals out */
#ifndef LULL_SMALL
    uint64_t spare_granules; /* allocated for nothing but a spare byte */
#endif
};
extern struct lull_gate lull_gate;

/* An address on the caller's stack. GCC's CFA costs no frame; clang 14 crashes on it for RV64. */
#ifdef __clang__
#define LULL_STACK_POINTER() ((uintptr_t)__builtin_frame_address(0))
#else
#define LULL_STACK_POINTER() ((uintptr_t)__builtin_dwarf_cfa())
#endif

/* The default heap's. It is empty before lull_init, so the fast path need not test for that. */
extern struct lull_buffer lull_buffer;

/* Words of a bank, and of a row of its side table. */
enum {
    LULL_BANK_ROW_BIAS = 0,
    LULL_BANK_SWEPT = 1,
    LULL_ROW_POINTER_FREE = 0,
    LULL_ROW_CONSERVATIVE = 1,
    LULL_ROW_WORDS = 4,
    LULL_ROW_GRANULES = 8 * sizeof(uintptr_t)
};

/* Takes granules that the buffer is known to have, and returns the first. */
static inline uintptr_t lull_bump(struct lull_buffer *buffer, size_t granules)
{
    const size_t room = buffer->room - granules;
#ifdef LULL_SMP
    __atomic_store_n(&buffer->room, room, __ATOMIC_RELEASE);
#else
    buffer->room = room;
#endif
    return buffer->start + room;
}

static inline uintptr_t lull_close_gate(void)
{
    const uintptr_t saved = LULL_CPU_MASK();
    if (LULL_MASK_MAY_BE_SOFT)
        lull_gate.busy = 1;
    __asm__ volatile("" ::: "memory");
    return saved;
}

static inline void lull_open_gate(uintptr_t saved)
{
    if (LULL_MASK_MAY_BE_SOFT)
        lull_gate.busy = 0;
    LULL_CPU_UNMASK(saved);
}

static inline void lull_zero_granule(uintptr_t *words)
{
    typedef uint64_t __attribute__((may_alias)) wide;
    ((wide *)words)[0] = 0;
    ((wide *)words)[sizeof(uintptr_t) / sizeof(wide)] = 0;
}

/* From both ends, so that the commonest lengths need no loop. */
static inline void lull_zero_granules(uintptr_t *words, size_t granules)
{
    uintptr_t *last = words + 2 * granules - 2;
    for (;; words += 2, last -= 2) {
        lull_zero_granule(words);
        lull_zero_granule(last);
        if (__builtin_expect(granules <= 2, 1))
            return;
        granules -= 2;
        __asm__ volatile("" ::: "memory"); /* or the loop becomes a call to memset */
    }
}

/* Makes an object that needs no mark, since no cycle has yet to pass it; or returns false. */
static inline bool lull_bump_white(size_t size, size_t plane, void **object)
{
    if (__builtin_expect(
            LULL_STACK_POINTER() - lull_gate.stack_low >= lull_gate.inline_size ||
                (LULL_MASK_MAY_BE_SOFT && *(const signed char *)(uintptr_t)&lull_gate.busy),
            0))
        return false;

    const size_t granules = size / (2 * sizeof(uintptr_t)) + 1;
    const uintptr_t saved = lull_close_gate();
    const intptr_t left = (intptr_t)(lull_buffer.room - granules);
    const uintptr_t start = lull_buffer.start + (uintptr_t)left;
    const uintptr_t *bank = (const uintptr_t *)lull_buffer.bank;
    /* Regions may have started meanwhile, and they must hear of each plain object. */
    if (__builtin_expect(left <= 0 || start >= bank[LULL_BANK_SWEPT] ||
                             (plane == LULL_ROW_CONSERVATIVE && !lull_gate.inline_size),
                         0)) {
        lull_open_gate(saved);
        return false;
    }

#ifndef LULL_SMALL
    if (__builtin_expect(size % (2 * sizeof(uintptr_t)) == 0, 0) && size)
        lull_gate.spare_granules++;
#endif
    lull_bump(&lull_buffer, granules);
    uintptr_t row =
        bank[LULL_BANK_ROW_BIAS] + start / LULL_ROW_GRANULES * LULL_ROW_WORDS * sizeof row;
    ((uintptr_t *)row)[plane] |= (uintptr_t)1 << start % LULL_ROW_GRANULES;

    /* It must be an address that a scan can recognise before anything else runs. */
    uintptr_t *words = (uintptr_t *)(start * 2 * sizeof(uintptr_t));
    __asm__ volatile("" : "+r"(words)::"memory");
    lull_open_gate(saved);

    __builtin_prefetch((const void *)((uintptr_t)words - 512), 1); /* for objects to come */
    if (plane == LULL_ROW_CONSERVATIVE)
        lull_zero_granules(words, granules);
    *object = words;
    return true;
}

#ifdef __cplusplus
}
#endif

#endif
