/* For the layers whose users store pointers without the barrier. */
#ifndef LULL_API_CONTROL_H
#define LULL_API_CONTROL_H

#include "../trace/extension.h"

/* lull_extend for ops with TRAIT_UNBARRIERED, which rule strict mode out. Panics if it is on. The
 * plugin puts the second, from features/last_pause.c, in its place. */
void lull_extend_unbarriered(struct extension *extension, const struct extension_ops *ops);
void lull_extend_with_last_pause(struct extension *extension, const struct extension_ops *ops);

#endif
