/* The console: a 16550 at COM1. */
#include "pc.h"

#include <hal/board.h>
#include <x86_64/kernel/io.h>

enum {
    DATA = 0x3f8,
    INTERRUPTS = 0x3f9,
    DIVISOR_LOW = DATA,
    DIVISOR_HIGH = INTERRUPTS,
    LINE_CONTROL = 0x3fb,
    LINE_STATUS = 0x3fd
};

#define SELECT_DIVISOR 0x80
#define EIGHT_BITS_NO_PARITY 0x03
#define RECEIVED 0x01
#define CAN_SEND 0x20

/* 115200 baud. */
void serial_start(void)
{
    io_write(LINE_CONTROL, SELECT_DIVISOR);
    io_write(DIVISOR_LOW, 1);
    io_write(DIVISOR_HIGH, 0);
    io_write(LINE_CONTROL, EIGHT_BITS_NO_PARITY);
    io_write(INTERRUPTS, 0);
}

void board_put(char c)
{
    while (!(io_read(LINE_STATUS) & CAN_SEND)) {
    }
    io_write(DATA, (uint8_t)c);
}

int board_get(void)
{
    return io_read(LINE_STATUS) & RECEIVED ? io_read(DATA) : -1;
}
