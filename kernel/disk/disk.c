/* Three lifetimes in one driver: a finalizer gives the channel back, a pin covers each transfer,
 * and the cache is weak, so that it holds a block only while a user does or memory is plentiful. */
#include "disk.h"

#include "../lock.h"
#include "../memory.h"
#include "../thread.h"

#include <lull/finalize.h>
#include <lull/keep.h>
#include <lull/weak.h>

#define CACHE_LINES 4

struct disk {
    struct block *arriving; /* pinned, since the transfer may outlast its owner */
    unsigned channel;
};

struct line {
    LULL_WEAK_PTR(struct block) block;
};

static void close_disk(void *object);

static const struct lull_field disk_fields[] = {LULL_REF(struct disk, arriving)};
static const struct lull_type disk_type = {LULL_LAYOUT(struct disk, disk_fields),
                                           LULL_FINALIZER(close_disk)};
static const struct lull_field line_fields[] = {LULL_WEAK(struct line, block)};
static const struct lull_type line_type = {LULL_LAYOUT(struct line, line_fields)};

static struct line *cache;        /* made at boot, so permanent */
static bool taken[DISK_CHANNELS]; /* set under the kernel's lock */

void disk_start(void)
{
    controller_start();
    cache = must_exist(lull_new_array(&line_type, CACHE_LINES), "the disk's cache");
}

static struct block *cached(uint32_t number)
{
    struct block *block = LULL_WEAK_GET(cache[number % CACHE_LINES].block);
    return block && block->number == number ? block : NULL;
}

static void begin_read(struct disk *disk, uint32_t number)
{
    struct block *block = lull_alloc_data(sizeof *block);
    if (!block || lull_pin(block) != LULL_OK)
        return;
    block->number = number;
    LULL_STORE(disk->arriving, block);
    controller_read(disk->channel, number, block->bytes);
}

static struct block *finish_read(struct disk *disk)
{
    struct block *block = disk->arriving;
    if (block) {
        while (controller_is_busy(disk->channel))
            thread_sleep(1);
        LULL_STORE(disk->arriving, NULL);
        LULL_WEAK_SET(cache[block->number % CACHE_LINES].block, block);
        must_succeed(lull_unpin(block), "unpinning a block");
    }
    return block;
}

const struct block *disk_read(struct disk *disk, uint32_t number)
{
    const struct block *block = finish_read(disk);
    if ((!block || block->number != number) && !(block = cached(number))) {
        begin_read(disk, number);
        block = finish_read(disk);
    }
    if (block && !cached(number + 1))
        begin_read(disk, number + 1); /* ahead */
    return block;
}

/* A finalizer may use the arriving block only because that is pinned. */
static void close_disk(void *object)
{
    struct disk *disk = object;
    finish_read(disk);
    if (disk->channel < DISK_CHANNELS)
        taken[disk->channel] = false;
}

static bool take_channel(struct disk *disk)
{
    const uintptr_t saved = kernel_lock();
    for (disk->channel = 0; disk->channel < DISK_CHANNELS && taken[disk->channel];)
        disk->channel++;
    const bool found = disk->channel < DISK_CHANNELS;
    if (found)
        taken[disk->channel] = true;
    kernel_unlock(saved);
    return found;
}

/* Channels run out long before memory does, so their shortage has to ask for the collection. */
struct disk *disk_open(void)
{
    struct disk *disk = lull_new(&disk_type);
    if (!disk || take_channel(disk))
        return disk;
    lull_collect();
    lull_run_finalizers(NULL, SIZE_MAX);
    return take_channel(disk) ? disk : NULL;
}
