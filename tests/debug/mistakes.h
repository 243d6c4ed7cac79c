/* Unit tests that run against the debug build. */
#ifndef TESTS_DEBUG_MISTAKES_H
#define TESTS_DEBUG_MISTAKES_H

#include "../unit/unit.h"
#include <lull/debug.h>
#include <lull/reserve.h>
#include <stdio.h>

#define GRANULE (2 * sizeof(void *))

/* Formats into a buffer that lasts until the next call. */
#define TEXT(...) (snprintf(text_buffer, sizeof text_buffer, __VA_ARGS__), text_buffer)
__attribute__((unused)) static char text_buffer[200];

#endif
