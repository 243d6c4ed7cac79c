/* All the roots of a process: those that are there for good, and a pass over the rest. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "process.h"
#include <lull/port.h>

#ifdef LULL_HOST_FINDS_ROOTS

struct process_pass {
    bool only_keys;
    struct lull_host_locals locals;
    struct lull_host_libraries libraries;
    struct lull_host_locals blocks; /* of the library that it is at */
};

static struct process_pass scan_pass; /* under Lull's lock */

static bool step_pass(struct process_pass *pass, struct lull_system_range *range)
{
    range->fleeting = false;
    if (lull_host_next_local(&pass->locals, pass->only_keys, range))
        return true;
    if (pass->only_keys)
        return false;

    struct lull_host_libraries *libraries = &pass->libraries;
    *range = (struct lull_system_range){.fleeting = true};
    if (libraries->module &&
        lull_host_next_block(&pass->blocks, libraries->module, libraries->module_bytes, range))
        return true;
    libraries->module = pass->blocks.thread = 0;
    return lull_host_next_library(libraries, range);
}

static void rewind_scan_pass(bool unguarded)
{
    scan_pass = (struct process_pass){.only_keys = unguarded};
}

static bool step_scan_pass(struct lull_system_range *range)
{
    return step_pass(&scan_pass, range);
}

static void visit_process(lull_system_visitor *visit, void *arg)
{
    struct process_pass pass = {0};
    for (struct lull_system_range range; step_pass(&pass, &range);)
        visit(&range, arg);
}

static const struct lull_system_roots process_roots = {
    .rewind = rewind_scan_pass,
    .next = step_scan_pass,
    .each = visit_process,
    .need_quiet_round = lull_host_has_outlying_keys,
    .copy = lull_host_peek,
};

lull_status lull_host_start(void)
{
    lull_status status = lull_host_attach();
    if (status == LULL_OK)
        status = lull_host_add_first_locals();
    if (status == LULL_OK)
        status = lull_host_add_libraries();
    if (status == LULL_OK)
        lull_set_system_roots(&process_roots);
    return status;
}

#else

lull_status lull_host_start(void)
{
    lull_port_panic("lull_port_start needs glibc 2.34 or later to find thread-local data");
}

#endif
