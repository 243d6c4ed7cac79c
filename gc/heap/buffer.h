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
    return size > MOST_OBJECT_BYTES ? 0 : granule_of(max_of(size, 1) + lull_gate.rounding);
}

static inline size_t spare_bytes(void)
{
    return lull_gate.rounding - (GRANULE_BYTES - 1);
}

/* The same for the untyped object in a block. The debug build must know from an object's birth
 * whether it has a fence, so there any that could ever be tight is. */
static inline size_t spare_bytes_in(granule start, granule end)
{
    word both = (word)address_of(start | end);
    return (DEBUG_BUILD ? both % ROW_BYTES == 0 : is_tight_border(both)) ? 0 : spare_bytes();
}

#ifdef LULL_SMP
#define spare_granules_of(cpu) (cpu)->spare_granules
#else
#define spare_granules_of(cpu) (*((void)(cpu), &lull_gate.spare_granules))
#endif

/* The same as the next, with this CPU masked, for a `size` that is not 0 and takes `granules`. */
__attribute__((always_inline)) static inline void
count_spare_byte_masked(struct cpu *cpu, size_t size, size_t granules)
{
    if (size + GRANULE_BYTES == granules * GRANULE_BYTES)
        RELEASE(spare_granules_of(cpu), spare_granules_of(cpu) + 1);
}

/* For an untyped object that is being allocated. Anywhere. */
__attribute__((always_inline)) static inline void count_spare_byte(size_t size)
{
    if (size % GRANULE_BYTES || !size || !spare_bytes() || (SEVERAL_CPUS && !is_started()))
        return;
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    RELEASE(spare_granules_of(cpu), spare_granules_of(cpu) + 1);
    unmask_local(saved);
}

static inline void buffers_start(bool no_spare_byte)
{
    lull_gate.rounding = GRANULE_BYTES - no_spare_byte;
}

/* Opens the fast path to callers on that stack alone. On several CPUs it looks for itself. The
 * inline one notes no rows, which regions need. */
static inline void buffers_admit(word stack_low, size_t size)
{
    if (SEVERAL_CPUS)
        return;
    lull_gate.stack_low = stack_low;
    lull_gate.stack_size = size;
    lull_gate.inline_size =
        !DEBUG_BUILD && spare_bytes() && !any_has_trait(TRAIT_MOVES_OBJECTS) ? size : 0;
}

/* Whether the caller is plainly the running mutator of `cpu`, its own. Needs migration disabled. */
__attribute__((always_inline)) static inline bool is_on_running_stack(const struct cpu *cpu)
{
    if (!SEVERAL_CPUS)
        return LULL_STACK_POINTER() - lull_gate.stack_low < lull_gate.stack_size;
    const struct lull_thread *thread = cpu->current;
    return thread && !ACQUIRE(thread->lull_private.stackless) &&
           !(SOFT_MASK && ACQUIRE(thread->lull_private.collecting)) &&
           LULL_STACK_POINTER() - (word)thread->stack_low <
               (word)thread->stack_high - (word)thread->stack_low;
}

static inline bool is_plainly_a_mutator(void)
{
    word saved = disable_migration();
    bool is = is_on_running_stack(this_cpu());
    enable_migration(saved);
    return is;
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
static inline struct lull_buffer *buffer_on(struct cpu *cpu, struct lull_buffer *named)
{
    return named == &lull_buffer ? buffer_of(cpu) : named;
}

#define buffer_for(named) buffer_on(this_cpu(), named)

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

/* Saves masking for nothing. False before lull_init, and where the buffer must be left alone. */
static inline bool buffer_may_serve(const struct lull_buffer *named, size_t granules)
{
    return (SEVERAL_CPUS ? is_started() : granules < named->room) && !is_reentered();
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

/* The same, from anywhere. A caller that has not been `vetted` must be the running mutator. */
void *lull_try_buffer(struct lull_buffer *named, size_t granules, enum kind kind, bool vetted);
#define try_buffer INLINE_FOR_SPEED(try_buffer)

static inline void *inline_try_buffer(struct lull_buffer *named, size_t granules, enum kind kind,
                                      bool vetted)
{
    bool looks_first = FAVOUR_SPEED + SEVERAL_CPUS + SOFT_MASK;
    if (looks_first && !buffer_may_serve(named, granules))
        return NULL;
    word saved = mask_buffer(named);
    struct cpu *cpu = this_cpu();
    void *object = vetted || is_on_running_stack(cpu)
                       ? buffer_allocate(buffer_on(cpu, named), granules, kind)
                       : NULL;
    unmask_buffer(named, saved);
    return object;
}

/* A refill costs as much as a few allocations, and spoils the best fit. */
static inline bool is_worth_a_buffer(size_t room, size_t granules)
{
    return room >= 3 * granules;
}

/* How much of the `spare` granules below a new object should take a buffer's place; or 0. */
static inline size_t buffer_room_for(const struct lull_buffer *buffer, size_t spare,
                                     size_t granules)
{
    size_t room = min_of(spare, lull_pool.buffer_limit);
    return is_worth_a_buffer(room, granules) && room > 2 * ACQUIRE(buffer->room) ? room : 0;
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
