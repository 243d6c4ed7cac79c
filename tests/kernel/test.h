/* In-kernel tests. To add some, add a file here, or in a folder named after a CPU or a target.
 *
 *     TEST(sleep_takes_a_tick)
 *     {
 *         CHECK(...);
 *     }
 *
 * `test` runs them all in the first thread, and `test PREFIX` those whose names start so. They
 * share one heap, of as little as 10 KiB, and must join the threads that they start. */
#ifndef TESTS_KERNEL_TEST_H
#define TESTS_KERNEL_TEST_H

#include "command.h"
#include "memory.h"
#include "report.h"
#include "thread.h"

#define TEST(name)                                \
    static void name(void);                       \
    static void run_##name(struct text arguments) \
    {                                             \
        (void)arguments;                          \
        name();                                   \
    }                                             \
    COMMAND(#name, NULL, run_##name);             \
    static void name(void)

static inline struct thread *start(enum priority priority, void (*body)(void *arg), void *arg)
{
    return must_exist(thread_create("test", priority, body, arg), "a test's thread");
}

/* The complement of an address, which keeps nothing alive. */
static inline uintptr_t hide(const void *object)
{
    return ~(uintptr_t)object;
}

/* Whether a hidden object is still allocated. Leaves no copy of its address behind. */
bool is_allocated(uintptr_t hidden);

/* Returns `make()`, hidden, and leaves no copy of its address behind. */
uintptr_t make_hidden(void *(*make)(void));

/* Overwrites what earlier calls have left below the stack pointer. */
void wipe_dead_stack(void);

/* Repeats `attempt` a few times until it is true. For showing that an object is reclaimed: any word
 * that happens to equal its address may prevent that, but not at each of several addresses. */
bool holds_at_some_address(bool (*attempt)(unsigned arg), unsigned arg);

#endif
