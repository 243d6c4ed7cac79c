/* The only way from the core into the debug build.
 *
 * Every build compiles the hooks and their calls, so neither can rot. Without LULL_DEBUG the calls
 * are dead code, and the linker drops the rest. Objects lie at the same addresses either way. */
#ifndef LULL_DEBUG_HOOKS_H
#define LULL_DEBUG_HOOKS_H

#include "../object/object.h"
#include <lull/stats.h>

#ifdef LULL_DEBUG
#define DEBUG_BUILD 1
#else
#define DEBUG_BUILD 0
#endif

#define DEBUG_HOOK(call) (DEBUG_BUILD ? (call) : (void)0)

/* Free memory, in poison.c. Each comes just before the core's own step, unless it says otherwise.
 */
void lull_debug_take(granule start, size_t granules, enum kind kind);
void lull_debug_release(struct bank *bank, granule start);
void lull_debug_hold(granule start, size_t granules); /* free, but in no list */
void lull_debug_list(const struct holes *holes, granule start, granule end);
void lull_debug_unlist(const struct holes *holes, granule start, granule end);
void lull_debug_unlisted(const struct holes *holes, granule start, granule end); /* after */

/* The bytes after an object, in fence.c. Every path that makes or resizes an object hands it to its
 * user through FENCED, with the size that was asked for; a typed one knows its own. */
#define FENCED(object, size) (DEBUG_BUILD ? lull_debug_fence(object, size) : (object))
void *lull_debug_fence(void *address, size_t size);
void lull_debug_unfence(const struct object *object);

/* What lull_size says of a plain or data object, whose chunk has `bytes` to offer. */
#define INSIDE_FENCE(start, bytes) (DEBUG_BUILD ? lull_debug_size(start, bytes) : (bytes))
size_t lull_debug_size(granule start, size_t bytes);

/* Marking has just ended, with the other CPUs stopped, in marks.c. */
void lull_debug_check_marks(void);

/* In regions.c: a store of a pointer into a region, and the end of a collection's trace. */
void lull_debug_check_store(const volatile void *slot, word value);
void lull_debug_check_cards(void);

/* A dead object is about to be queued for its finalizer, in isolate.c. */
void lull_debug_isolate(struct bank *bank, granule start);

/* Calls that should not have been made, in context.c. */
void lull_debug_check_call(const void *function);
void lull_debug_free(const void *address, lull_status status);

/* A free by hand, lull_verify's last step, and lull_shutdown's first, in debug.c. */
void lull_debug_note_free(void);
bool lull_debug_verify(struct lull_fault *fault);
void lull_debug_shutdown(void);

#endif
