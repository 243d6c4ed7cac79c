/* picolibc's start-up code sets up the static data and the FPU, and calls main. RAM then holds,
 * from the bottom: static data, the command line, the bank, the handlers' stack, the first
 * thread's.
 */
#include "machine.h"
#include <cortex-m/kernel/system.h>
#include <hal/kernel.h>
#include <lull/port.h>
#include <semihost.h>
#include <string.h>

/* This stack lies outside the roots: no handler is running while Lull scans, so all it could add
 * is stale pointers. A board with RAM to spare gets room for a heap dump after a fault. */
#define HANDLER_STACK_SIZE (board_stack_size < 4096 ? 512U : 2048U)

extern char free_ram_start[] __asm__("__heap_start");
extern char free_ram_end[] __asm__("__heap_end");

const char board_name[] = TARGET_NAME;

static char *bank_end(void)
{
    return (char *)((uintptr_t)free_ram_end - HANDLER_STACK_SIZE);
}

/* It borrows all the free RAM, so that no buffer limits its length or outlasts it. The first word
 * is the image's name. */
static void fetch_command_line(void)
{
    char *const line = free_ram_start;

    if (sys_semihost_get_cmdline(line, bank_end() - line) != 0)
        kernel_panic("the command line does not fit in %d bytes of free RAM", bank_end() - line);

    const char *rest = line + strcspn(line, " ");
    rest += strspn(rest, " ");
    memmove(line, rest, strlen(rest) + 1);
}

const char *board_command_line(void)
{
    return free_ram_start;
}

bool board_memory(size_t index, struct board_bank *bank)
{
    char *const start = free_ram_start + strlen(board_command_line()) + 1;

    *bank =
        index == 0 ? (struct board_bank){start, (size_t)(bank_end() - start)} : machine_extra_ram;
    return index < 2 && bank->size != 0;
}

void board_power_off(int status)
{
    sys_semihost_exit_extended(status != 0);
}

int main(void)
{
    lull_port_mask();
    machine_start();
    cpu_start(bank_end(), HANDLER_STACK_SIZE);
    fetch_command_line();
    kernel_main();
}
