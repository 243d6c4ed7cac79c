/* The BBC micro:bit: an nRF51822 with 16 KiB of RAM. QEMU gives it a SysTick, which the chip lacks.
 */
#include "../cortex-m/machine.h"
#include <cortex-m/kernel/system.h>
#include <lull/port.h>

#define UART(offset) REGISTER(0x40002000 + (offset))
#define UART_START_RX UART(0x000)
#define UART_START_TX UART(0x008)
#define UART_RX_READY UART(0x108)
#define UART_TX_READY UART(0x11c)
#define UART_ENABLE UART(0x500)
#define UART_RXD UART(0x518)
#define UART_TXD UART(0x51c)

#define TIMER(offset) REGISTER(0x40008000 + (offset))
#define TIMER_START TIMER(0x000)
#define TIMER_CAPTURE TIMER(0x040)
#define TIMER_BIT_MODE TIMER(0x508)
#define TIMER_PRESCALER TIMER(0x510)
#define TIMER_CAPTURED TIMER(0x540)

enum {
    UART_ENABLED = 4,
    TIMER_32_BITS = 3
};

const size_t board_stack_size = 1280;
const uint32_t machine_hz = 16000000;
const struct board_bank machine_extra_ram = {NULL, 0};

void machine_start(void)
{
    UART_ENABLE = UART_ENABLED;
    UART_START_RX = 1;
    UART_START_TX = 1;

    TIMER_BIT_MODE = TIMER_32_BITS;
    TIMER_PRESCALER = 0;
    TIMER_START = 1;
}

uint32_t machine_cycles(void)
{
    TIMER_CAPTURE = 1;
    return TIMER_CAPTURED;
}

/* There is one flag for "sent", so a second writer must not come between the steps. */
void board_put(char c)
{
    const uintptr_t saved = lull_port_mask();

    UART_TX_READY = 0;
    UART_TXD = (unsigned char)c;
    while (!UART_TX_READY) {
    }
    lull_port_unmask(saved);
}

int board_get(void)
{
    if (!UART_RX_READY)
        return -1;
    UART_RX_READY = 0;
    return (unsigned char)UART_RXD;
}
