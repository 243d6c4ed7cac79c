/* A 16550 serial port, as reset or the firmware leaves it. */
#include <hal/board.h>

#define UART ((volatile uint8_t *)0x10000000)
enum {
    DATA = 0,
    LINE_STATUS = 5
};
enum {
    DATA_READY = 1 << 0,
    TRANSMITTER_EMPTY = 1 << 5
};

void board_put(char c)
{
    while (!(UART[LINE_STATUS] & TRANSMITTER_EMPTY)) {
    }
    UART[DATA] = (uint8_t)c;
}

int board_get(void)
{
    return UART[LINE_STATUS] & DATA_READY ? UART[DATA] : -1;
}
