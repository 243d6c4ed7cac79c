/* The small plan's one bank: its state, then the side table, then the blocks.
 *
 * The side table has the codes of row.h. Each free granule is a free block of its own, so there is
 * nothing to coalesce and no free list. Outside a collection, every object is white. */
#ifndef LULL_PLAN_SMALL_HEAP_H
#define LULL_PLAN_SMALL_HEAP_H

#include "../../sync/context.h"
#include "../plan.h"

#ifdef LULL_SMP
#error "LULL_SMALL serves one CPU: build it without LULL_SMP"
#endif
#ifdef LULL_DEBUG
#error "LULL_SMALL has no debug build: build it without LULL_DEBUG"
#endif

struct linked_row {
    struct row bits;

    /* In a row where no block starts: the start of the object that covers it.
     * In a row that has grey objects: a granule of the next such row, or 0. */
    granule link;
};

/* In a reserved block; or for the program's own data, in the heap's state. */
struct root_range {
    struct root_range *next;
    word start;
    word end;
};

/* It lies in the pool, which is never scanned as a root, so nothing here keeps an object alive.
 * The lock covers it. A handler reads only what is fixed at the start, and the side table. */
struct small_heap {
    granule first; /* of the blocks */
    granule end;   /* it has a start bit, to end the last block, but is no part of the heap */
    word row_bias; /* where the row of address 0 would be */
    size_t size;   /* of the pool in bytes, rounded down to a word */

    bool no_spare_byte;
    bool marks_unmasked;
    bool looks_back; /* each word stands for the byte before it, as one just past an object does */
    lull_status outcome; /* of the last collection */

    granule rover;     /* where the next search for free granules begins */
    granule grey_rows; /* a granule of the first row that has grey objects, or 0 */
    size_t free;       /* granules */
    size_t allocated;  /* granules, since the last collection */
    size_t cycles;
    size_t most_taken; /* ~free, at its most; so 0 will do at first */

    struct lull_thread *mutators; /* by the address of their stacks */
    struct root_range *ranges;    /* by their start; among equals, the latest first */
    struct root_range sections[2];
    word libc_heap[2]; /* the start and end of the C library's own */

    size_t start_after;
    bool (*out_of_memory)(size_t size, lull_status why, void *arg);
    void *out_of_memory_arg;
};

/* Valid while Lull is started. */
extern struct small_heap *lull_small_heap;

static inline bool in_heap(const struct small_heap *heap, granule at)
{
    return at >= heap->first && at < heap->end;
}

static inline struct linked_row *row_at(const struct small_heap *heap, granule at)
{
    return as_base((void *)(heap->row_bias + at / ROW_GRANULES * sizeof(struct linked_row)));
}

/* Counts the spare byte in, and never gives 0. */
static inline size_t granules_to_hold(const struct small_heap *heap, size_t size)
{
    return (size - (size ? heap->no_spare_byte : 0)) / GRANULE_BYTES + 1;
}

/* The start of the object around `address`, or 0. Constant time, and safe in a handler. */
granule lull_small_object_around(const struct small_heap *heap, word address);

/* The granule after the block that starts there. Linear in its rows, and safe in a handler. */
granule lull_small_block_end(const struct small_heap *heap, granule start);

/* Makes free granules a block. One that is NO_OBJECT is reserved: it is never swept, and no address
 * leads to it. */
void lull_small_occupy(struct small_heap *heap, granule start, size_t granules, enum kind kind);

/* Makes free granules, from `at` on, a part of the block at `start`. */
static inline void occupy_granules(struct small_heap *heap, granule start, granule at,
                                   size_t granules)
{
    heap->free -= granules;
    heap->most_taken = max_of(heap->most_taken, ~heap->free);
    for (; granules--; at++) {
        struct linked_row *row = row_at(heap, at);
        row->link = start;
        compiler_fence(); /* the kind and the link are there before a start bit goes */
        row->bits.grey &= ~bit_of(at);
    }
}

/* In collect.c. Needs the lock, and the caller's registers spilled at `sp`. */
lull_status lull_small_collect(const void *sp);

/* Frees from `from` to the end of the block that it lies in. */
void lull_small_release(struct small_heap *heap, granule from);

/* Why `address` is not the start of an object, or LULL_OK. */
static inline lull_status check_object(const struct small_heap *heap, const void *address)
{
    if (!in_heap(heap, granule_of((word)address)))
        return LULL_NOT_IN_HEAP;
    granule start = lull_small_object_around(heap, (word)address);
    if (!start)
        return LULL_NOT_ALLOCATED;
    return address == address_of(start) ? LULL_OK : LULL_INTERIOR_POINTER;
}

/* How many bytes the program may use of the object that starts there. */
static inline size_t usable_bytes(const struct small_heap *heap, granule start)
{
    return (lull_small_block_end(heap, start) - start) * GRANULE_BYTES - !heap->no_spare_byte;
}

#endif
