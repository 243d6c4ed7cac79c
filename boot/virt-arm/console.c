/* A PL011 serial port, as reset leaves it in QEMU. */
#include "devices.h"
#include <hal/board.h>

#define DATA DEVICE_REGISTER(UART)
#define FLAGS DEVICE_REGISTER(UART + 0x18)
enum {
    RECEIVER_EMPTY = 1 << 4,
    TRANSMITTER_FULL = 1 << 5
};

void board_put(char c)
{
    while (FLAGS & TRANSMITTER_FULL) {
    }
    DATA = (uint8_t)c;
}

int board_get(void)
{
    return FLAGS & RECEIVER_EMPTY ? -1 : (int)(DATA & 0xff);
}
