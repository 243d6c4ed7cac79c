/* For a RISC-V kernel with a hard-float ABI that never uses the unit. Firmware may leave it on. */
#include "command.h"

#include <riscv/kernel/csr.h>

/* Threads that start later inherit that. */
static void fpu_off(struct text arguments)
{
    if (no_arguments(arguments))
        CSR_CLEAR(CSR(status), STATUS_FLOAT_STATE);
}
COMMAND("fpu-off", "turn the floating-point unit off", fpu_off);
