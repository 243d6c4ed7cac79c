/* For the layers whose users store pointers without the barrier. */
#ifndef LULL_API_CONTROL_H
#define LULL_API_CONTROL_H

#include "../trace/extension.h"

/* lull_extend for ops with TRAIT_UNBARRIERED, which rule strict mode out. Panics if it is on. The
 * plugin replaces it. */
void lull_extend_unbarriered(struct extension *extension, const struct extension_ops *ops);

#endif
