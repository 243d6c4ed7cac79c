/* The debug build's share of lull_verify. */
#ifndef LULL_INSPECT_VERIFY_H
#define LULL_INSPECT_VERIFY_H

#include <lull/stats.h>

bool lull_debug_verify(struct lull_fault *fault);

#endif
