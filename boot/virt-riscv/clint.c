/* Time on RV32 in machine mode, where each 64-bit counter takes two accesses. */
#include "../virt/virt.h"
#include <hal/board.h>
#include <riscv/kernel/csr.h>

#define DEADLINE ((volatile uint32_t *)0x2004000) /* of hart 0 */
#define TIME ((volatile uint32_t *)0x200bff8)
enum {
    LOW,
    HIGH
};

uint64_t board_clock(void)
{
    for (;;) {
        uint32_t high = CSR_READ(mcycleh);
        uint32_t low = CSR_READ(mcycle);
        if (high == CSR_READ(mcycleh))
            return (uint64_t)high << 32 | low;
    }
}

uint64_t timer_now(void)
{
    for (;;) {
        uint32_t high = TIME[HIGH];
        uint32_t low = TIME[LOW];
        if (high == TIME[HIGH])
            return (uint64_t)high << 32 | low;
    }
}

/* In this order, no mix of old and new halves is earlier than both deadlines. */
void timer_set_deadline(uint64_t when)
{
    DEADLINE[LOW] = UINT32_MAX;
    DEADLINE[HIGH] = (uint32_t)(when >> 32);
    DEADLINE[LOW] = (uint32_t)when;
}
