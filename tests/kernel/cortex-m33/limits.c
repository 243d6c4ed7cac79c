/* Stack limits and the security state. tests/cpu-state/limits.sh reads the reports of `overflow`.
 */
#include "../test.h"
#include "timer.h"

#include <cortex-m/kernel/system.h>

static void check_own_limit(void *unused)
{
    enum {
        ROOM_FOR_A_CONTEXT = 128
    };
    (void)unused;
    for (unsigned turn = 0; turn < 3; turn++) {
        uintptr_t limit;
        __asm__ volatile("mrs %0, psplim" : "=r"(limit));
        const uintptr_t low = (uintptr_t)lull_thread_current()->stack_low;
        CHECK(limit > low && limit <= low + ROOM_FOR_A_CONTEXT);
        thread_sleep(1);
    }
}

TEST(each_thread_has_the_limit_of_its_own_stack)
{
    struct thread *other = start(PRIORITY_NORMAL, check_own_limit, NULL);
    check_own_limit(NULL);
    thread_join(other);
}

__attribute__((naked)) static void push_for_ever(__attribute__((unused)) void *arg)
{
    __asm__("1:  push {r0}\n"
            "    b 1b\n");
}

static void overflow(struct text where)
{
    if (text_equals(where, "thread")) {
        thread_join(start(PRIORITY_NORMAL, push_for_ever, NULL));
    } else if (text_equals(where, "handler")) {
        timer_start(must_exist(timer_create(push_for_ever, NULL), "a timer"), 1);
        thread_sleep(2);
    }
    fail("overflow takes one of: thread, handler");
}
COMMAND("overflow", "push beyond the stack's limit, in a thread or in a handler", overflow);

static void security(struct text expected)
{
    CHECK(text_equals(expected, runs_secure() ? "secure" : "non-secure"));
}
COMMAND("state", "check that the kernel runs secure, or non-secure", security);
