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
    /* Reading one checks it, and the map itself may be among them. */
    for (size_t index = 0; index < map->occupied_count; index++)
        map->occupied(index);
    for (size_t index = 0; index < map->count; index++)
        check_region(map, index);
}

/* The lowest of those in a region, or else an empty one at its end. */
static struct region first_occupied(const struct memory_map *map, struct region region)
{
    struct region first = {end_of(region), 0, false};
    for (size_t i = 0; i < map->occupied_count; i++) {
        const struct region other = map->occupied(i);
        if (overlap(region, other) && other.start < first.start)
            first = other;
    }
    return first;
}

bool memory_map_is_occupied(const struct memory_map *map, struct region region)
{
    return first_occupied(map, region).size != 0;
}

bool memory_map_bank(const struct memory_map *map, size_t index, struct board_bank *bank)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct region region = map->region(i);
        uint64_t start = region.start > map->floor ? region.start : map->floor;
        const uint64_t end = end_of(region) < map->ceiling ? end_of(region) : map->ceiling;
        while (region.is_free && start < end) {
            const struct region next =
                first_occupied(map, (struct region){start, end - start, true});
            if (start < next.start && index-- == 0) {
                *bank = (struct board_bank){(void *)(map->mapped_at + start), next.start - start};
                return true;
            }
            start = end_of(next);
        }
    }
    return false;
}
