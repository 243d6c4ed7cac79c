/* Reads lines from the console, with echo and a little editing. */
#ifndef KERNEL_SHELL_LINE_H
#define KERNEL_SHELL_LINE_H

#include "../text.h"

#define LINE_MAX_LENGTH 80

enum line_result {
    LINE_READ,
    LINE_TOO_LONG,
    LINE_END_OF_INPUT /* Ctrl-D */
};

/* Sleeps until Enter. The text lasts until the next call. */
enum line_result line_read(struct text *line);

#endif
