#include "acpi.h"

#include "../../pvh/pvh.h"

#include <stdbool.h>
#include <stddef.h>

/* Offsets and sizes. Nothing in these tables need be aligned. */
enum {
    ROOT_RSDT = 16,
    ROOT_SIZE = 20,
    TABLE_LENGTH = 4,
    RSDT_ENTRIES = 36,
    MADT_ENTRIES = 44,
    ENTRY_LENGTH = 1,
    CPU_APIC_ID = 3,
    CPU_FLAGS = 4,
    CPU_SIZE = 8
};

#define ENTRY_IS_CPU 0
#define CPU_ENABLED 1
#define LONGEST_TABLE (1 << 20)

static uint32_t read_32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static bool is_sound(const uint8_t *table, const char *signature, size_t length)
{
    for (size_t i = 0; signature[i]; i++)
        if (table[i] != (uint8_t)signature[i])
            return false;
    uint8_t sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += table[i];
    return sum == 0;
}

/* 0 unless it is a sound table of that kind. */
static size_t length_of(const uint8_t *table, const char *signature)
{
    const size_t length = read_32(table + TABLE_LENGTH);
    return length <= LONGEST_TABLE && is_sound(table, signature, length) ? length : 0;
}

static void list_madt(const uint8_t *table, void (*found)(uint8_t apic_id))
{
    const size_t length = length_of(table, "APIC");
    for (size_t at = MADT_ENTRIES; at + CPU_SIZE <= length && table[at + ENTRY_LENGTH];
         at += table[at + ENTRY_LENGTH])
        if (table[at] == ENTRY_IS_CPU && table[at + CPU_FLAGS] & CPU_ENABLED)
            found(table[at + CPU_APIC_ID]);
}

void acpi_list_cpus(uint64_t root, void (*found)(uint8_t apic_id))
{
    if (!root || root >> 30 >= MAPPED_GIB || !is_sound(from_physical(root), "RSD PTR ", ROOT_SIZE))
        return;
    const uint8_t *rsdt = from_physical(read_32(from_physical(root + ROOT_RSDT)));
    const size_t length = length_of(rsdt, "RSDT");
    for (size_t at = RSDT_ENTRIES; at + sizeof(uint32_t) <= length; at += sizeof(uint32_t))
        list_madt(from_physical(read_32(rsdt + at)), found);
}
