#include "controller.h"

#include "../lock.h"
#include "../memory.h"
#include "../timer.h"

/* Changed under the kernel's lock. A bus address is the complement of the CPU's, and 0 when idle.
 */
static struct {
    volatile uintptr_t bus_address;
    uint32_t block;
} channels[DISK_CHANNELS];
static uint32_t reads;

static struct timer *seek; /* made at boot, so permanent */

static void transfer(void *arg)
{
    (void)arg;
    for (unsigned channel = 0; channel < DISK_CHANNELS; channel++) {
        for (size_t i = 0; channels[channel].bus_address && i < DISK_BLOCK_SIZE; i++)
            ((uint8_t *)~channels[channel].bus_address)[i] = disk_byte(channels[channel].block, i);
        channels[channel].bus_address = 0;
    }
}

void controller_start(void)
{
    seek = must_exist(timer_create(transfer, NULL), "the disk's timer");
}

void controller_read(unsigned channel, uint32_t block, uint8_t *buffer)
{
    const uintptr_t saved = kernel_lock();
    channels[channel].bus_address = ~(uintptr_t)buffer;
    channels[channel].block = block;
    reads++;
    timer_start(seek, 1);
    kernel_unlock(saved);
}

/* The lock keeps the caller from reading the buffer before another CPU has filled it. */
bool controller_is_busy(unsigned channel)
{
    const uintptr_t saved = kernel_lock();
    const bool busy = channels[channel].bus_address;
    kernel_unlock(saved);
    return busy;
}

uint32_t controller_reads(void)
{
    return reads;
}
