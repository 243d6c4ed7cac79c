/* What the portable kernel needs from a machine, and boot/<platform>/ supplies. */
#ifndef HAL_BOARD_H
#define HAL_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As in TARGET=. */
extern const char board_name[];

/* Bytes in a thread's stack, a multiple of 16: room for lull_collect, one saved context, and the
 * handlers if they run there. Up to eight such stacks are taken from the heap, and one for each
 * further CPU. With several, lull_smp_answer runs below a saved context, and can be preempted. */
extern const size_t board_stack_size;

struct board_bank {
    void *base;
    size_t size;
};

/* Describes the `index`th stretch of mapped RAM that nothing else uses, or returns false after the
 * last. Banks do not overlap, and come in any order and alignment. */
bool board_memory(size_t index, struct board_bank *bank);

/* What QEMU's -append was given, without the image's name; "" if nothing. It lies outside the banks
 * and is never changed. */
const char *board_command_line(void);

/* The console. Both work in any context, masked or not, and translate nothing. */
void board_put(char c);
int board_get(void); /* -1 if nothing is waiting */

/* Calls kernel_tick `hz` times a second from now on, and unmasks interrupts. */
void board_timer_start(uint32_t hz);

/* A count that never goes back, valid in any context once the timer runs, and its rate. */
uint64_t board_clock(void);
uint32_t board_clock_khz(void);

/* Ends the run. The target's QEMU_PASS says how QEMU reports a `status` of 0; any other status must
 * give another exit code. */
_Noreturn void board_power_off(int status);

#endif
