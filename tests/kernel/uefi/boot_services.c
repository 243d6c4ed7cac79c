#include "../../../boot/uefi/uefi.h"
#include "../test.h"

#include <lull/stats.h>

static EFI_BOOT_SERVICES *services;
static EFI_GET_MEMORY_MAP get_memory_map;
static unsigned maps_given;

/* Allocates behind the caller's back, as a firmware's timer may, after the first two maps. */
static EFI_STATUS EFIAPI get_map_and_spoil_it(UINTN *size, EFI_MEMORY_DESCRIPTOR *map, UINTN *key,
                                              UINTN *stride, UINT32 *version)
{
    const EFI_STATUS status = get_memory_map(size, map, key, stride, version);
    EFI_PHYSICAL_ADDRESS page;
    if (status == EFI_SUCCESS && ++maps_given <= 2)
        services->AllocatePages(AllocateAnyPages, EfiLoaderData, 1, &page);
    return status;
}

void real_leave(EFI_HANDLE image, EFI_BOOT_SERVICES *boot) __asm__("__real_leave_boot_services");
void wrap_leave(EFI_HANDLE image, EFI_BOOT_SERVICES *boot) __asm__("__wrap_leave_boot_services");

void wrap_leave(EFI_HANDLE image, EFI_BOOT_SERVICES *boot)
{
    static EFI_BOOT_SERVICES spoiling;
    services = boot;
    get_memory_map = boot->GetMemoryMap;
    spoiling = *boot;
    spoiling.GetMemoryMap = get_map_and_spoil_it;
    real_leave(image, &spoiling);
}

TEST(uefi_boot_tries_again_after_a_stale_map_key)
{
    CHECK(maps_given >= 3);
}

TEST(uefi_objects_from_before_the_kernel_are_alive)
{
    lull_collect();
    unsigned count = 0;
    for (const struct keepsake *kept = keepsakes; kept; kept = kept->older, count++)
        CHECK(lull_base(kept) == kept && kept->number == KEEPSAKES - count);
    CHECK(count == KEEPSAKES);
    CHECK(keepsakes->cycles > 0);
}

TEST(uefi_heap_grows_by_the_free_memory_of_the_map)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    CHECK(stats.total > BOOT_HEAP_SIZE);
}
