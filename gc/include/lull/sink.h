/* Where Lull writes text. A function that takes a sink takes NULL for the port's log, and
 * refuses one that has no `write` with LULL_BAD_ARGUMENT. */
#ifndef LULL_SINK_H
#define LULL_SINK_H

#include <lull/internal/compiler.h>

/* `write` gets a piece of a line, and lines end with '\n'. It may run with the heap threads held
 * off, on every CPU, so it must not wait for one of them or for a lock of theirs, nor call Lull. */
struct lull_sink {
    void (*write)(void *arg, const char *text);
    void *arg;
};

#endif
