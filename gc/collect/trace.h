/* Scanning typed objects by their layouts. */
#ifndef LULL_COLLECT_TRACE_H
#define LULL_COLLECT_TRACE_H

#include "../object/types.h"
#include "marker.h"

/* The marker's `trace`. */
bool lull_trace(struct marker *marker, granule start, granule end, struct progress *progress,
                size_t most);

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

#endif
