/* One of the demo's threads, which keeps some data alive, keeps replacing it, and checks it. */
#ifndef KERNEL_DEMO_WORKLOAD_H
#define KERNEL_DEMO_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct workload {
    const char *name;

    /* Builds about `live` bytes, and returns the state for the others. */
    void *(*begin)(size_t live);

    /* Turns a little of it into garbage, and returns how many bytes it asked for. */
    size_t (*step)(void *state);

    /* Checks all that is left. */
    void (*end)(void *state);
};

extern const struct workload list_workload, tree_workload, message_workload;

/* A value that is different for each serial number, and that stray memory is unlikely to hold. */
static inline uint32_t stamp(uint32_t serial)
{
    return (serial + 1) * 2654435761U;
}

#endif
