/* What the files of the host's port need of each other. */
#ifndef LULL_HOST_PROCESS_H
#define LULL_HOST_PROCESS_H

#include <lull/internal/system_roots.h>
#include <lull/thread.h>
#include <stdint.h>

/* Since 2.34 glibc tells debuggers, by symbols that a program can link with, where it keeps each
 * thread's data. Only then do libraries.c, locals.c and roots.c have any code. */
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
#define LULL_HOST_FINDS_ROOTS
#endif

/* Attaches the calling thread, and switches to it. */
lull_status lull_host_attach(void);

/* Its record, attached or not. */
struct lull_thread *lull_host_self(void);

/* Makes the calling thread ready to be interrupted. Only with LULL_SMP. */
void lull_host_listen(void);

/* In peek.c. Copies memory that may not be mapped, and says whether all of it was. Anywhere. */
bool lull_host_peek(void *to, uintptr_t from, size_t size);

/* In roots.c. Attaches the caller, and makes roots of all the process's data. */
lull_status lull_host_start(void);

/* In libraries.c. A library is *late* unless it was loaded with the program, and so is there for
 * good. This adds the data of the others. */
lull_status lull_host_add_libraries(void);

/* A pass over the late libraries; all zero at its start. */
struct lull_host_libraries {
    size_t space;    /* which of the loader's lists */
    uintptr_t map;   /* the record of the library that it is at, or 0 */
    uintptr_t probe; /* where a search for the one before that has got to, or 0 */
    size_t hops;     /* of that search */
    size_t header;   /* the next program header of `map` */
    bool reading;    /* those */

    size_t module; /* the number of its thread-local block, and its size */
    size_t module_bytes;
};

/* One step, which may leave `range` as it is; false at the end. After a step that sets `module`,
 * the caller deals with that. */
bool lull_host_next_library(struct lull_host_libraries *pass, struct lull_system_range *range);

/* In locals.c. Makes roots of the thread-local data and keys of lull_init's caller. */
lull_status lull_host_add_first_locals(void);

#ifdef LULL_HOST_FINDS_ROOTS
/* Adds the caller's first keys to its record, before that is attached. */
void lull_host_describe_keys(void);

/* The same as the first for a later thread, once it is attached; and the end of that. Only with
 * LULL_SMP, and they do nothing if the program has its own lull_port_start. */
void lull_host_add_locals(void);
void lull_host_remove_locals(void);
#else
#define lull_host_describe_keys() ((void)0)
#define lull_host_add_locals() ((void)0)
#define lull_host_remove_locals() ((void)0)
#endif

/* A pass over the heap threads; all zero at its start. */
struct lull_host_locals {
    size_t thread;
    size_t part;
};

/* The next block of keys or of static thread-local data, and the next thread's block for a late
 * library. Both are false at the end. */
bool lull_host_next_local(struct lull_host_locals *pass, bool only_keys,
                          struct lull_system_range *range);
bool lull_host_next_block(struct lull_host_locals *pass, size_t module, size_t bytes,
                          struct lull_system_range *range);

/* Whether any heap thread has set a key past those that its descriptor has room for. */
bool lull_host_has_outlying_keys(void);

#endif
