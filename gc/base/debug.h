/* Assertions, and calls into gc/debug/. Every build compiles both, so neither can rot; without
 * LULL_DEBUG they are dead code. Objects lie at the same addresses either way. */
#ifndef LULL_BASE_DEBUG_H
#define LULL_BASE_DEBUG_H

#include "word.h"
#include <lull/port.h>

#ifdef LULL_DEBUG
#define DEBUG_BUILD 1
#else
#define DEBUG_BUILD 0
#endif

#define DEBUG_HOOK(call) (DEBUG_BUILD ? (call) : (void)0)

#define ASSERT(condition) \
    (DEBUG_BUILD && !(condition) ? lull_assertion_failed(__func__, #condition) : (void)0)

__attribute__((noreturn)) void lull_assertion_failed(const char *function, const char *condition);

#endif
