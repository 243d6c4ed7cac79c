/* Text for a sink or the port's log, without libc or division. */
#ifndef LULL_BASE_PRINT_H
#define LULL_BASE_PRINT_H

#include "word.h"
#include <lull/sink.h>

/* Like printf, with only %s, %c, %p, %%, and %u or %x after z or ll. A number may have a width, and
 * pads with spaces or, as in %08zx, with zeros. A string pads on its right, as in %-8s. */
__attribute__((format(printf, 2, 3))) void lull_print(const struct lull_sink *sink,
                                                      const char *format, ...);

static inline bool is_sink(const struct lull_sink *sink)
{
    return !sink || sink->write;
}

#define lull_log(...) lull_print(NULL, __VA_ARGS__)

#endif
