/* Tests of the roots of a Linux process, on the host's own port. Each runs in its own process,
 * before lull_init. */
#ifndef TESTS_PROCESS_RIG_H
#define TESTS_PROCESS_RIG_H

#include "../support/runner.h"
#include "library/plugin.h"
#include <dlfcn.h>
#include <pthread.h>

#define NOINLINE __attribute__((noinline))

enum {
    POOL_BYTES = 256 << 10,
    KEYS = 100
};

/* Starts Lull on a pool that is no static data. */
void start(struct lull_config config);

/* The builds of the plug-in, one for each model of thread-local storage. */
extern const char *const models[4];

const char *path_of(const char *name);
void *load(const char *name);
const struct plugin *plugin_in(void *library);

/* Loads one more copy of a plug-in. */
const struct plugin *load_copy(const char *name);

/* An object's address, inverted so that it keeps nothing alive. */
typedef uintptr_t hidden;

hidden make_prize(void);
void put(void **slot, hidden prize);
hidden put_prize(void **slot);
void put_in_key(pthread_key_t key, hidden prize);
bool is_alive(hidden prize);

/* Takes addresses out of the dead part of the stack, and out of scratch registers. */
void scrub(void);
void collect(void);

/* The slot keeps an object alive, and nothing else does. */
void check_is_root(void **slot);

void make_keys(pthread_key_t keys[KEYS]);

/* Makes a system call fail in this process, as a sandbox does. */
void refuse_system_call(unsigned number);

#endif
