#include "pc.h"

#include <hal/board.h>
#include <hal/kernel.h>
#include <hal/smp.h>
#include <lull/port.h>
#include <x86_64/kernel/apic.h>
#include <x86_64/kernel/io.h>
#include <x86_64/kernel/traps.h>

#define FIRST_PIC_MASK 0x21
#define SECOND_PIC_MASK 0xa1

/* QEMU's isa-debug-exit device exits with twice the value, plus one. */
#define DEBUG_EXIT 0xf4
#define EXIT_PASS 0x10
#define EXIT_FAIL 0x11

const char board_name[] = TARGET_NAME;
const size_t board_stack_size = MAX_CPUS > 1 ? 8192 : 4096;

void pc_run_kernel(uintptr_t physical_memory)
{
    lull_port_mask();
    io_write(FIRST_PIC_MASK, 0xff);
    io_write(SECOND_PIC_MASK, 0xff);
    traps_start();
    apic_start(physical_memory);
    kernel_main();
}

/* A real PC has no such device, and stays halted. */
void board_power_off(int status)
{
    io_write(DEBUG_EXIT, status ? EXIT_FAIL : EXIT_PASS);
    for (;;)
        __asm__ volatile("cli; hlt");
}
