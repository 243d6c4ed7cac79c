/* Text for the port's log, without libc or division. */
#ifndef LULL_BASE_PRINT_H
#define LULL_BASE_PRINT_H

#include "word.h"

/* Like printf, with only %s, %p, and %zu for a size_t. */
__attribute__((format(printf, 1, 2))) void lull_log(const char *format, ...);

#endif
