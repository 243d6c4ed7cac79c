/* The disk's driver. Nothing that it hands out is ever closed or given back. From heap threads. */
#ifndef KERNEL_DISK_DISK_H
#define KERNEL_DISK_DISK_H

#include "controller.h"

struct block {
    uint32_t number;
    uint8_t bytes[DISK_BLOCK_SIZE];
};

/* Owns one of the controller's channels for as long as it is reachable. For one thread at a time.
 */
struct disk;

void disk_start(void);

/* NULL if every channel has a live owner, or memory ran out. */
struct disk *disk_open(void);

/* Everyone who asks for a block that is still in the cache gets the same one. NULL if memory ran
 * out. */
const struct block *disk_read(struct disk *disk, uint32_t number);

#endif
