/* The fast paths for typed objects: making one, and tracing it by its map. */
#ifndef LULL_TRACE_TYPED_H
#define LULL_TRACE_TYPED_H

#include "../heap/buffer.h"
#include "marker.h"
#include "types.h"

/* The type table's `trace`. */
bool lull_trace_typed(struct marker *marker, granule start, granule end, struct progress *progress,
                      size_t most);
void lull_wipe_after_types(struct marker *marker);

/* The type of an object that is one struct, and whose map tells all; otherwise NULL. One comparison
 * checks the type word's seal, index and size together. */
static inline const struct type_slot *mapped_slot(const struct type_table *table, granule start,
                                                  size_t granules)
{
    uint32_t sealed = *type_word_of(start + granules);
    const struct type_slot *slot = &table->slots[sealed & table->last];
    bool fits = sealed == type_word_seal(start, slot->lone) && granules == slot->traced_granules;
    return LIKELY(fits) ? slot : NULL;
}

/* Zeroes a new typed object, and gives it its type word. */
static inline void init_typed(granule start, size_t granules, uint16_t low_half)
{
    zero_pairs(address_of(start), granules * GRANULE_BYTES);
    *type_word_of(start + granules) = type_word_seal(start, low_half);
}

/* One struct of a type that is_made_in_one_step, ready for use; or NULL, also for any
 * caller but the running mutator. */
static inline void *try_buffer_typed(struct lull_buffer *named, const struct type_slot *slot,
                                     size_t granules)
{
    void *object = NULL;
    if (is_reentered())
        return NULL;
    word saved = mask_buffer(named);
    struct cpu *cpu = this_cpu();
    struct lull_buffer *buffer = buffer_on(cpu, named);
    if (LIKELY(buffer_serves(buffer, granules) && is_on_running_stack(cpu))) {
        granule start = buffer_cut(buffer, granules, TYPED);
        init_typed(start, granules, slot->lone); /* before another CPU can scan it */
        block_be_born(buffer->bank, start, TYPED, false);
        object = as_address(address_of(start));
    }
    unmask_buffer(named, saved);
    return FENCED(object, slot->type->size);
}

/* For HOOK_NEW and HOOK_PLACE_TYPED. */
struct typed_request {
    const struct type_slot *slot;
    struct request *request; /* for the second */
    void *object;            /* from the first */
};

#endif
