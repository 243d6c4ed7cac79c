/* Arm's MPS2 board with the AN385 (Cortex-M3), AN386 (M4F) or AN505 (M33) image. */
#include "../cortex-m/machine.h"
#include <cortex-m/kernel/system.h>

#if __ARM_ARCH >= 8
#define UART 0x40200000
#define EXTRA_RAM 0x80000000
#define HZ 20000000
#else
#define UART 0x40004000
#define EXTRA_RAM 0x21000000
#define HZ 25000000
#endif

#define UART_DATA REGISTER(UART)
#define UART_STATE REGISTER(UART + 0x04)
#define UART_CONTROL REGISTER(UART + 0x08)
#define UART_DIVIDER REGISTER(UART + 0x10)

#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)

enum {
    UART_TX = 1,
    UART_RX = 2,
    UART_BAUD = 115200,
    TIMER_ENABLE = 1
};

const size_t board_stack_size = 4096;
const uint32_t machine_hz = HZ;
const struct board_bank machine_extra_ram = {(void *)EXTRA_RAM, 16 << 20};

void machine_start(void)
{
    UART_DIVIDER = machine_hz / UART_BAUD;
    UART_CONTROL = UART_TX | UART_RX;

    TIMER_RELOAD = UINT32_MAX;
    TIMER_CONTROL = TIMER_ENABLE;
}

uint32_t machine_cycles(void)
{
    return ~TIMER_VALUE;
}

void board_put(char c)
{
    while (UART_STATE & UART_TX) {
    }
    UART_DATA = (unsigned char)c;
}

int board_get(void)
{
    return UART_STATE & UART_RX ? (unsigned char)UART_DATA : -1;
}
