/* A library with every kind of data. The build chooses the model of the thread-local kind. */
#include "plugin.h"

static void *in_data = &in_data;
static void *in_bss;
static _Alignas(4096) void *space[PLUGIN_SPACE / sizeof(void *)];

#ifndef VISIBLE
static
#endif
    _Thread_local void *in_thread[8];

static void **local(void)
{
    return &in_thread[7];
}

const struct plugin plugin = {&in_data, &in_bss, space, local};
