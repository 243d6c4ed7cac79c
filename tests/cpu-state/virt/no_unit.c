/* FS may be writable on a RISC-V CPU that lacks the ABI's registers. Supervisor mode cannot ask. */
#include "machine.h"
#include <lull/selftest.h>
#include <riscv/kernel/csr.h>

int main(void)
{
    static _Alignas(16) char pool[LULL_SELFTEST_MIN_SIZE];
    CSR_CLEAR(CSR(status), STATUS_FLOAT_STATE);
    return lull_selftest(pool, sizeof pool, NULL) != LULL_OK;
}
