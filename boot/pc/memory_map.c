#include "memory_map.h"

#include <hal/kernel.h>

#define MOST_REGIONS 1024

static uint64_t end_of(struct region region)
{
    return region.start + region.size;
}

static bool overlap(struct region a, struct region b)
{
    return a.size && b.size && a.start < end_of(b) && b.start < end_of(a);
}

/* Firmware often lists a reserved range twice, which harms nobody. */
static void check_region(const struct memory_map *map, size_t index)
{
    const struct region region = map->region(index);
    if (end_of(region) < region.start)
        kernel_panic("damaged memory map: entry %zu wraps round the address space", index);
    for (size_t earlier = 0; earlier < index; earlier++) {
        const struct region other = map->region(earlier);
        if ((region.is_free || other.is_free) && overlap(region, other))
            kernel_panic("damaged memory map: entries %zu and %zu overlap", earlier, index);
    }
}

void memory_map_check(const struct memory_map *map)
{
    if (!map->count || map->count > MOST_REGIONS)
        kernel_panic("damaged memory map: it has %zu entries, not 1 to %d", map->count,
                     MOST_REGIONS);
    for (size_t index = 0; index < map->count; index++)
        check_region(map, index);
}

bool memory_map_bank(const struct memory_map *map, size_t index, struct board_bank *bank)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct region region = map->region(i);
        const uint64_t start = region.start > map->floor ? region.start : map->floor;
        const uint64_t end = end_of(region) < map->ceiling ? end_of(region) : map->ceiling;
        if (region.is_free && start < end && index-- == 0) {
            *bank = (struct board_bank){(void *)(map->mapped_at + start), end - start};
            return true;
        }
    }
    return false;
}
