/* The disk's driver: a finalizer, a pin and a weak cache, under the real scheduler. */
#include "disk/disk.h"
#include "scheduler.h"
#include "test.h"

#include <lull/control.h>
#include <lull/finalize.h>
#include <lull/keep.h>

static void finalize_all_garbage(void)
{
    memory_collect_exactly();
    lull_run_finalizers(NULL, SIZE_MAX);
}

TEST(disk_channels_come_back_only_when_their_owners_die)
{
    finalize_all_garbage();
    struct disk *disks[DISK_CHANNELS];
    for (size_t i = 0; i < DISK_CHANNELS; i++) {
        disks[i] = disk_open();
        CHECK(lull_root(disks[i]) == LULL_OK);
    }
    CHECK(!disk_open());
    for (size_t i = 0; i < DISK_CHANNELS; i++)
        CHECK(lull_unroot(disks[i]) == LULL_OK);
    memory_collect_exactly();
    CHECK(disk_open());
    finalize_all_garbage();
}

TEST(disk_cache_holds_a_block_only_while_a_user_does)
{
    finalize_all_garbage();
    const struct block *held = disk_read(must_exist(disk_open(), "a disk"), 8);
    CHECK(lull_root(held) == LULL_OK);
    memory_collect_exactly(); /* the disk is dead, and only its pin keeps block 9 */
    CHECK(lull_run_finalizers(NULL, SIZE_MAX) == 1);
    memory_collect_exactly();

    struct disk *disk = must_exist(disk_open(), "a disk");
    const uint32_t reads = controller_reads();
    CHECK(disk_read(disk, 8) == held && held->bytes[5] == disk_byte(8, 5));
    CHECK(controller_reads() == reads + 1); /* block 9 again */
    CHECK(lull_unroot(held) == LULL_OK);
    finalize_all_garbage();
}

TEST(boot_objects_are_permanent_and_later_ones_are_not)
{
    CHECK(lull_is_permanent(scheduler_running()));
    CHECK(!lull_is_permanent(must_exist(lull_alloc(1), "an object")));
}
