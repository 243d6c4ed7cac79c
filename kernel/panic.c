/* The ways in which a run ends early. "Bail out!" is how TAP says so. */
#include "console.h"
#include "cpus.h"
#include "dump.h"

#include <hal/board.h>
#include <hal/kernel.h>
#include <lull/port.h>

void kernel_panic(const char *format, ...)
{
    lull_port_mask();
    cpus_freeze_others();
    console_reset();
    print("Bail out! ");
    va_list arguments;
    va_start(arguments, format);
    print_list(format, &arguments);
    va_end(arguments);
    print("\n");
    dump_after_panic();
    board_power_off(1);
}

void kernel_fault(const char *cause, const char *const names[], const uintptr_t values[],
                  size_t count)
{
    lull_port_mask();
    cpus_freeze_others();
    console_reset();
    for (size_t i = 0; i < count; i++)
        print("# %p %s\n", (void *)values[i], names[i]);
    kernel_panic("CPU fault: %s", cause);
}
