/* The firmware's memory map, which is kept in a collected object. */
#include "../pc/memory_map.h"
#include "uefi.h"

#include <hal/kernel.h>
#include <lull.h>

#define MOST_ATTEMPTS 16

static char *descriptors;
static UINTN stride; /* more than the size of the struct, on most firmware */

static const EFI_MEMORY_DESCRIPTOR *descriptor(size_t index)
{
    return (void *)(descriptors + index * stride);
}

/* Memory of the boot services is left alone, since some firmware goes on using it. */
static struct region read_region(size_t index)
{
    const EFI_MEMORY_DESCRIPTOR *entry = descriptor(index);
    if (entry->NumberOfPages > UINT64_MAX / EFI_PAGE_SIZE)
        kernel_panic("damaged memory map: entry %zu wraps round the address space", index);
    return (struct region){entry->PhysicalStart, entry->NumberOfPages * EFI_PAGE_SIZE,
                           entry->Type == EfiConventionalMemory};
}

static struct memory_map map = {.region = read_region, .floor = 1 << 20, .ceiling = UINT64_MAX};

/* Taking the buffer from our own heap leaves the map as it is. Returns the map's key. */
static UINTN read_map(EFI_BOOT_SERVICES *boot)
{
    UINTN size = 0;
    UINTN key;
    UINT32 version;
    EFI_STATUS status;
    while ((status = boot->GetMemoryMap(&size, (void *)descriptors, &key, &stride, &version)) ==
           EFI_BUFFER_TOO_SMALL)
        descriptors = boot_must_exist(lull_alloc_data(size));
    firmware_must_succeed(status, "GetMemoryMap");
    if (stride < sizeof(EFI_MEMORY_DESCRIPTOR))
        kernel_panic("damaged memory map: its entries are only %zu bytes apart", (size_t)stride);
    map.count = size / stride;
    return key;
}

/* What is ours, and whatever may be free by the time that boot services end. */
static void map_ram(EFI_BOOT_SERVICES *boot)
{
    read_map(boot);
    paging_prepare(boot);
    for (size_t i = 0; i < map.count; i++) {
        const struct region region = read_region(i);
        if (descriptor(i)->Type >= EfiLoaderCode && descriptor(i)->Type <= EfiConventionalMemory)
            paging_map(boot, region.start, region.start + region.size);
    }
}

/* The key goes stale whenever the firmware allocates, which its timers may do at any moment. */
void leave_boot_services(EFI_HANDLE image, EFI_BOOT_SERVICES *boot)
{
    map_ram(boot);
    EFI_STATUS status = EFI_INVALID_PARAMETER;
    for (unsigned i = 0; i < MOST_ATTEMPTS && status == EFI_INVALID_PARAMETER; i++)
        status = boot->ExitBootServices(image, read_map(boot));
    firmware_must_succeed(status, "ExitBootServices");
    memory_map_check(&map);
}

bool board_memory(size_t index, struct board_bank *bank)
{
    return memory_map_bank(&map, index, bank);
}
