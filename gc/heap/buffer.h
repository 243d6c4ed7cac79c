/* Allocation buffers: the fast path, which needs no lock. */
#ifndef LULL_HEAP_BUFFER_H
#define LULL_HEAP_BUFFER_H

#include "pool.h"

_Static_assert(offsetof(struct bank, row_bias) == LULL_BANK_ROW_BIAS * sizeof(word) &&
                   offsetof(struct bank, swept) == LULL_BANK_SWEPT * sizeof(word) &&
                   offsetof(struct row, kind_exact) == LULL_ROW_POINTER_FREE * sizeof(word) &&
                   offsetof(struct row, kind_scan) == LULL_ROW_CONSERVATIVE * sizeof(word) &&
                   sizeof(struct row) == LULL_ROW_WORDS * sizeof(word),
               "<lull/internal/buffer.h> knows these");

/* On one CPU a buffer is shorter than a tile, so that neither it nor its objects need the tiles'
 * index. On several, a CPU's own is longer, so that it seldom needs the lock. */
enum {
    LONGEST_BUFFER = (SEVERAL_CPUS ? 8 : 1) * TILE_GRANULES - 1
};

/* Rounding any size up to this one cannot overflow. */
#define MOST_OBJECT_BYTES (SIZE_MAX - SIZE_MAX / 16)

/* Granules for an untyped object; 0 if the size overflows. */
static inline size_t granules_for(size_t size)
{
    return size > MOST_OBJECT_BYTES ? 0 : granule_of(max_of(size, 1) + lull_buffer.rounding);
}

static inline size_t spare_bytes(void)
{
    return lull_buffer.rounding - (GRANULE_BYTES - 1);
}

static inline void buffers_start(bool no_spare_byte)
{
    bool inlines = !(no_spare_byte || DEBUG_BUILD) && !SEVERAL_CPUS;
    lull_buffer.rounding = GRANULE_BYTES - no_spare_byte;
    lull_buffer.inline_below = inlines ? TILE_GRANULES * GRANULE_BYTES : 0;
}

/* A CPU's buffer for the default heap, and the one that it gave up at its last handshake. */
#ifdef LULL_SMP
#define buffer_of(cpu) (&(cpu)->buffer)
#define retired_buffer_of(cpu) (&(cpu)->retired)
#else
#define buffer_of(cpu) ((void)(cpu), &lull_buffer)
#define retired_buffer_of(cpu) buffer_of(cpu)
#endif

static inline struct lull_buffer *own_buffer(void)
{
    return buffer_of(this_cpu());
}

/* &lull_buffer stands for the default heap's buffer on whichever CPU serves the request. */
static inline struct lull_buffer *buffer_for(struct lull_buffer *named)
{
    return named == &lull_buffer ? own_buffer() : named;
}

/* A CPU's own buffer needs only that CPU masked. The debug build's hooks need the whole mask. */
static inline word mask_buffer(const struct lull_buffer *named)
{
    return named == &lull_buffer && !DEBUG_BUILD ? mask_local() : mask();
}

static inline void unmask_buffer(const struct lull_buffer *named, word saved)
{
    if (named == &lull_buffer && !DEBUG_BUILD)
        unmask_local(saved);
    else
        unmask(saved);
}

static inline bool buffer_serves(const struct lull_buffer *buffer, size_t granules)
{
    return granules < ACQUIRE(buffer->room) && (!SEVERAL_CPUS || granules < TILE_GRANULES);
}

/* A hint, which saves masking for nothing. False before lull_init. */
static inline bool buffer_may_serve(const struct lull_buffer *named, size_t granules)
{
    return SEVERAL_CPUS ? is_started() : granules < named->room;
}

/* Under mask_buffer, in which the block must also be born. On several CPUs, it starts to fetch what
 * the next tile's objects will write from the CPU that swept it. */
static inline granule buffer_cut(struct lull_buffer *buffer, size_t granules, enum kind kind)
{
    ASSERT_MASKED_LOCALLY();
    granule start = lull_bump(buffer, granules);
    if (SEVERAL_CPUS && start - buffer->start > TILE_GRANULES) {
        claim_line((word)address_of(start - TILE_GRANULES));
        claim_line((word)row_of(buffer->bank, start - TILE_GRANULES));
        prefetch_tile_lock(start - TILE_GRANULES);
    }
    DEBUG_HOOK(lull_debug_take(start, granules, kind));
    return start;
}

/* A new object, not zeroed; or NULL. Under mask_buffer. */
static inline void *buffer_allocate(struct lull_buffer *buffer, size_t granules, enum kind kind)
{
    if (UNLIKELY(!buffer_serves(buffer, granules)))
        return NULL;
    granule start = buffer_cut(buffer, granules, kind);
    block_be_born(buffer->bank, start, kind, false);
    return as_address(address_of(start));
}

/* The same, from anywhere. */
static inline void *try_buffer(struct lull_buffer *named, size_t granules, enum kind kind)
{
    if (FAVOUR_SPEED || SEVERAL_CPUS ? !buffer_may_serve(named, granules) : false)
        return NULL;
    word saved = mask_buffer(named);
    void *object = buffer_allocate(buffer_for(named), granules, kind);
    unmask_buffer(named, saved);
    return object;
}

/* Puts a reserved block in a buffer, and releases what was left of the old one. Needs the lock. */
void lull_buffer_fill(struct lull_buffer *buffer, struct bank *bank, granule start, size_t room);

static inline void lull_buffer_retire(struct lull_buffer *buffer)
{
    lull_buffer_fill(buffer, NULL, 0, 0);
}

/* The granules in the buffers of the default heap and of all spaces. Needs the lock. */
size_t lull_buffered_granules(void);

/* Whether a block is free, or is one of those buffers. For a CPU's own, the others must be stopped.
 */
bool lull_block_is_unused(const struct bank *bank, granule start);

#endif
