/* The Stellaris LM3S6965 evaluation board: a Cortex-M3 with 64 KiB of RAM. */
#include "../cortex-m/machine.h"
#include <cortex-m/kernel/system.h>

#define UART_DATA REGISTER(0x4000c000)
#define UART_FLAGS REGISTER(0x4000c018)
#define UART_CONTROL REGISTER(0x4000c030)

/* QEMU cannot read this chip's timers, so the watchdog counts cycles. Its reset stays off. */
#define WATCHDOG_LOAD REGISTER(0x40000000)
#define WATCHDOG_VALUE REGISTER(0x40000004)
#define WATCHDOG_CONTROL REGISTER(0x40000008)

enum {
    UART_RX_EMPTY = 0x10,
    UART_TX_FULL = 0x20,
    UART_ENABLE = 0x301,
    WATCHDOG_COUNT = 1
};

const size_t board_stack_size = 1536;
const uint32_t machine_hz = 12500000;
const struct board_bank machine_extra_ram = {NULL, 0};

void machine_start(void)
{
    UART_CONTROL = UART_ENABLE;

    WATCHDOG_LOAD = UINT32_MAX;
    WATCHDOG_CONTROL = WATCHDOG_COUNT;
}

uint32_t machine_cycles(void)
{
    return ~WATCHDOG_VALUE;
}

void board_put(char c)
{
    while (UART_FLAGS & UART_TX_FULL) {
    }
    UART_DATA = (unsigned char)c;
}

int board_get(void)
{
    return UART_FLAGS & UART_RX_EMPTY ? -1 : (unsigned char)UART_DATA;
}
