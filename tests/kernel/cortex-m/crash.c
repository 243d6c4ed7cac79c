/* Faults whose reports tests/cortex-m/faults.sh reads. */
#include "../test.h"
#include "timer.h"

/* Register n holds 0xa0 + n. The push leaves the stack unaligned, so the CPU pads its frame, and
 * lr gets the stack pointer that the report should show. */
__attribute__((naked)) static void trap_with_known_registers(__attribute__((unused)) void *arg)
{
    __asm__(".syntax unified\n"
            "    push {r0}\n"
            "    mov lr, sp\n"
            "    .irp n, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0\n"
            "    movs r0, #0xa0 + \\n\n"
            "    mov r\\n, r0\n"
            "    .endr\n"
            "    udf #0\n");
}

__attribute__((naked)) static void trap_with_no_stack(void)
{
    __asm__(".syntax unified\n"
            "    movs r0, #0xd0\n"
            "    lsls r0, r0, #24\n"
            "    mov sp, r0\n"
            "    udf #0\n");
}

static void crash(struct text where)
{
    if (text_equals(where, "thread")) {
        trap_with_known_registers(NULL);
    } else if (text_equals(where, "handler")) {
        timer_start(must_exist(timer_create(trap_with_known_registers, NULL), "a timer"), 1);
        thread_sleep(2);
    } else if (text_equals(where, "stack")) {
        trap_with_no_stack();
    }
    fail("crash takes one of: thread, handler, stack");
}
COMMAND("crash", "fault in a thread, in a handler, or with a bad stack pointer", crash);
