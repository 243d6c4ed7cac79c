/* A test of the collector and of your port, to run at boot.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_SELFTEST_H
#define LULL_SELFTEST_H

#include <lull.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The least RAM to lend, or to have free. */
#define LULL_SELFTEST_MIN_SIZE (1024 * sizeof(void *))

/* Each of these is optional; a check that lacks its own is reported as skipped. */
struct lull_selftest_hooks {
    /* A count that a periodic interrupt raises, and that lull_port_mask should stop. */
    const volatile uint32_t *ticks;

    /* Starts a heap thread that runs `body(arg)` and ends. It and the caller must take turns by
     * preemption, as two busy threads of one priority do. Returns false if it cannot. */
    bool (*spawn)(void (*body)(void *arg), void *arg);

    /* The same at the highest priority that a heap thread can ever have, also by inheritance; and a
     * wait of about one tick, with which that thread lets the caller run. */
    bool (*spawn_highest)(void (*body)(void *arg), void *arg);
    void (*sleep)(void);
};

/* Prints KTAP through lull_port_log; each failure says what to fix. `hooks` may be NULL.
 *
 * Before lull_init, it starts Lull on the RAM that you lend it and shuts it down again.
 * After lull_init, pass NULL and 0: it runs in your heap, with your roots and threads, and leaves
 * only garbage behind.
 *
 * Thread. Returns LULL_OK, LULL_SELFTEST_FAILED, or why it could not start. */
lull_status lull_selftest(void *base, size_t size, const struct lull_selftest_hooks *hooks);

#ifdef __cplusplus
}
#endif
#endif
