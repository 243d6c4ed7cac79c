/* The PVH boot protocol, by which QEMU's -kernel enters a 64-bit ELF file, and our address space.
 */
#ifndef BOOT_PVH_H
#define BOOT_PVH_H

#define KERNEL_BASE 0xffffffff80000000 /* as in linker/x86_64.ld */
#define PHYSICAL_MEMORY 0xffff800000000000
#define MAPPED_GIB 64

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

#define PVH_MAGIC 0x336ec578
#define PVH_RAM 1

/* Addresses are physical. */
struct pvh_start_info {
    uint32_t magic;
    uint32_t version; /* 0 has no memory map */
    uint32_t flags;
    uint32_t module_count;
    uint64_t modules;
    uint64_t command_line;
    uint64_t acpi_root;
    uint64_t regions;
    uint32_t region_count;
};

struct pvh_module {
    uint64_t start;
    uint64_t size;
    uint64_t command_line;
    uint64_t reserved;
};

struct pvh_region {
    uint64_t start;
    uint64_t size;
    uint32_t type;
    uint32_t reserved;
};

static inline bool is_mapped(uint64_t address, uint64_t size)
{
    const uint64_t end = (uint64_t)MAPPED_GIB << 30;
    return address <= end && size <= end - address;
}

static inline void *from_physical(uint64_t address)
{
    return (void *)(PHYSICAL_MEMORY + address);
}

_Noreturn void pvh_main(uint32_t start_info);

#endif
#endif
