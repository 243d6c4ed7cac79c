#include "../test.h"
#include "timer.h"

struct stack_pointers {
    uintptr_t sp, msp, psp;
};

static void read_stack_pointers(void *arg)
{
    struct stack_pointers *found = arg;

    __asm__ volatile("mov %0, sp\n"
                     "mrs %1, msp\n"
                     "mrs %2, psp"
                     : "=r"(found->sp), "=r"(found->msp), "=r"(found->psp));
}

TEST(threads_run_on_psp_and_handlers_on_msp)
{
    struct stack_pointers first, second, handler = {0};

    read_stack_pointers(&first);
    thread_join(start(PRIORITY_NORMAL, read_stack_pointers, &second));
    timer_start(must_exist(timer_create(read_stack_pointers, &handler), "a timer"), 1);
    thread_sleep(2);

    CHECK(first.sp == first.psp && first.sp != first.msp);
    CHECK(second.sp == second.psp && second.sp != first.sp);
    CHECK(second.msp == first.msp);
    CHECK(handler.sp == handler.msp && handler.sp != handler.psp);
}
