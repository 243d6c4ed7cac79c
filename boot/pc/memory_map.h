/* Checks the firmware's memory map, and makes banks of its free RAM. A damaged map is a panic. */
#ifndef BOOT_MEMORY_MAP_H
#define BOOT_MEMORY_MAP_H

#include <hal/board.h>

/* In physical addresses. */
struct region {
    uint64_t start;
    uint64_t size;
    bool is_free;
};

/* The firmware's own table, which is read in place and so must lie outside the banks. */
struct memory_map {
    size_t count;
    struct region (*region)(size_t index);

    /* What the loader has left in free RAM, in any order. */
    size_t occupied_count;
    struct region (*occupied)(size_t index);

    /* RAM outside these physical addresses is left alone. */
    uint64_t floor;
    uint64_t ceiling;

    uintptr_t mapped_at; /* physical address 0 */
};

void memory_map_check(const struct memory_map *map);

bool memory_map_is_occupied(const struct memory_map *map, struct region region);

/* For board_memory. */
bool memory_map_bank(const struct memory_map *map, size_t index, struct board_bank *bank);

#endif
