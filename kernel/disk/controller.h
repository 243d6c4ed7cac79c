/* A disk controller, played by the timer's handler so that every board has one. Like a real one it
 * has few channels, writes to memory by itself, and knows that memory only by a bus address. */
#ifndef KERNEL_DISK_CONTROLLER_H
#define KERNEL_DISK_CONTROLLER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DISK_CHANNELS 2
#define DISK_BLOCK_SIZE 64

void controller_start(void);

/* Starts reading a block into `buffer`. It is done a tick or two later. */
void controller_read(unsigned channel, uint32_t block, uint8_t *buffer);
bool controller_is_busy(unsigned channel);

/* How many reads it has begun. */
uint32_t controller_reads(void);

/* What the disk holds. */
static inline uint8_t disk_byte(uint32_t block, size_t offset)
{
    return (uint8_t)(block * 31 + offset);
}

#endif
