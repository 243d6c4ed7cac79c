/* The whole heap as lines of text, for qemu/heap.py to read from a console's log. docs/dumps.md has
 * the format. A dump allocates nothing, changes nothing, and works in any phase.
 *
 * lull_dump_stopped never waits for Lull's lock; the other calls may. */
#ifndef LULL_DUMP_H
#define LULL_DUMP_H

#include <lull/sink.h>
#include <lull/status.h>

#ifdef __cplusplus
extern "C" {
#endif

enum lull_dump_detail {
    LULL_DUMP_GRAPH,   /* places, sizes, types and references */
    LULL_DUMP_CONTENTS /* every byte of every object too, secrets included */
};

/* Idle or thread; holds the heap threads off until the sink has taken the last line.
 * Fails with LULL_BAD_ARGUMENT. */
lull_status lull_dump(const struct lull_sink *sink, enum lull_dump_detail detail);

/* The same for a panic or fault handler that has stopped everything else. Anywhere, even inside
 * Lull: it takes no lock. Fails with LULL_BAD_ARGUMENT or _NOT_STARTED. */
lull_status lull_dump_stopped(const struct lull_sink *sink, enum lull_dump_detail detail);

/* Only qemu/gdb_commands.py calls this. Link with -Wl,-u,lull_dump_to_debugger. */
lull_status lull_dump_to_debugger(enum lull_dump_detail detail);

#ifdef __cplusplus
}
#endif
#endif
