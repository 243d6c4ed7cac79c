#include "acpi.h"

#include "../../pvh/pvh.h"

#include <stdbool.h>
#include <stddef.h>

/* Offsets and sizes. Nothing in these tables need be aligned. */
enum {
    ROOT_REVISION = 15,
    ROOT_RSDT = 16,
    ROOT_SIZE = 20,
    ROOT_XSDT = 24,
    EXTENDED_ROOT_SIZE = 36,
    TABLE_LENGTH = 4,
    HEADER_SIZE = 36,
    MADT_ENTRIES = 44,
    ENTRY_LENGTH = 1,
    CPU_APIC_ID = 3,
    CPU_FLAGS = 4,
    CPU_SIZE = 8
};

#define ENTRY_IS_CPU 0
#define CPU_ENABLED 1
#define LONGEST_TABLE (1 << 20)

static uint64_t read_number(uint64_t address, size_t size)
{
    const uint8_t *bytes = from_physical(address);
    uint64_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

static bool is_sound(uint64_t address, const char *signature, size_t length)
{
    if (!address || !is_mapped(address, length))
        return false;
    const uint8_t *table = from_physical(address);
    for (size_t i = 0; signature[i]; i++)
        if (table[i] != (uint8_t)signature[i])
            return false;
    uint8_t sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += table[i];
    return sum == 0;
}

/* 0 unless it is a sound table of that kind. */
static size_t length_of(uint64_t address, const char *signature)
{
    if (!is_mapped(address, HEADER_SIZE))
        return 0;
    const size_t length = read_number(address + TABLE_LENGTH, sizeof(uint32_t));
    const bool fits = length >= HEADER_SIZE && length <= LONGEST_TABLE;
    return fits && is_sound(address, signature, length) ? length : 0;
}

static void list_madt(uint64_t address, void (*found)(uint8_t apic_id))
{
    const size_t length = length_of(address, "APIC");
    const uint8_t *table = from_physical(address);
    for (size_t at = MADT_ENTRIES; at + CPU_SIZE <= length && table[at + ENTRY_LENGTH];
         at += table[at + ENTRY_LENGTH])
        if (table[at] == ENTRY_IS_CPU && table[at + CPU_FLAGS] & CPU_ENABLED)
            found(table[at + CPU_APIC_ID]);
}

/* `pointer` is where the root has the table's address, which is as wide as the table's entries. */
static bool list_tables(uint64_t pointer, size_t width, const char *signature,
                        void (*found)(uint8_t apic_id))
{
    const uint64_t table = read_number(pointer, width);
    const size_t length = length_of(table, signature);
    for (size_t at = HEADER_SIZE; at + width <= length; at += width)
        list_madt(read_number(table + at, width), found);
    return length != 0;
}

/* The XSDT supersedes the RSDT, which may then be absent. */
void acpi_list_cpus(uint64_t root, void (*found)(uint8_t apic_id))
{
    if (!is_sound(root, "RSD PTR ", ROOT_SIZE))
        return;
    const bool is_extended =
        read_number(root + ROOT_REVISION, 1) >= 2 && is_sound(root, "RSD PTR ", EXTENDED_ROOT_SIZE);
    if (!is_extended || !list_tables(root + ROOT_XSDT, sizeof(uint64_t), "XSDT", found))
        list_tables(root + ROOT_RSDT, sizeof(uint32_t), "RSDT", found);
}
