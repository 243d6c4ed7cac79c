/* What the heap tells the debug build. Each call comes just before the heap's own step, unless it
 * says otherwise. */
#ifndef LULL_HEAP_DEBUG_HOOKS_H
#define LULL_HEAP_DEBUG_HOOKS_H

#include "bank.h"

/* Free memory is poisoned. */
void lull_debug_touched(const struct bank *bank, struct extent untouched_before); /* after */
void lull_debug_take(granule start, size_t granules, enum kind kind);
void lull_debug_release(struct bank *bank, granule start);
void lull_debug_reserve(granule start, size_t granules); /* free, but in no list */
void lull_debug_list(const struct free_lists *lists, granule start, granule end);
void lull_debug_unlist(const struct free_lists *lists, granule start, granule end);
void lull_debug_unlisted(const struct free_lists *lists, granule start, granule end); /* after */
void lull_debug_forget_bank(const struct bank *bank);

/* An object's slack is a fence. Every path that makes or resizes an object hands it to its user
 * through FENCED, with the size that was asked for; a typed one knows its own. */
#define FENCED(object, size) (DEBUG_BUILD ? lull_debug_fence(object, size) : (object))
void *lull_debug_fence(void *address, size_t size);
void lull_debug_unfence(struct bank *bank, granule start);
void lull_debug_widen(void *address, size_t size); /* an untyped one, to part of a granule */

/* What lull_size says of an untyped object, whose block has `bytes` to offer. */
#define INSIDE_FENCE(start, bytes) (DEBUG_BUILD ? lull_debug_size(start, bytes) : (bytes))
size_t lull_debug_size(granule start, size_t bytes);

#endif
