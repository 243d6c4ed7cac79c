/* What firmware may do to an image that has the NX_COMPAT flag, and what the flag promises. */
#include "../../../boot/pc/memory_map.h"
#include "../test.h"

#include <lull/port.h>

#define PRESENT 1
#define WRITABLE 2
#define LARGE 0x80
#define NO_EXECUTE ((uint64_t)1 << 63)
#define ADDRESS 0x000ffffffffff000
#define LARGE_PAGE ((uint64_t)2 << 20)
#define CR0_WRITE_PROTECT 0x10000
#define CR4_FIVE_LEVELS 0x1000

static unsigned pages_unmapped;

static uintptr_t read_cr0(void)
{
    uintptr_t value;
    __asm__ volatile("mov %%cr0, %0" : "=r"(value));
    return value;
}

static uint64_t *last_entry_for(uintptr_t address)
{
    uintptr_t table;
    uintptr_t cr4;
    __asm__ volatile("mov %%cr3, %0; mov %%cr4, %1" : "=r"(table), "=r"(cr4));
    for (unsigned shift = cr4 & CR4_FIVE_LEVELS ? 48 : 39;; shift -= 9) {
        uint64_t *entry = (uint64_t *)(table & ADDRESS) + (address >> shift & 511);
        if (shift == 12 || !(*entry & PRESENT) || *entry & LARGE)
            return entry;
        table = *entry;
    }
}

void real_check(const struct memory_map *map) __asm__("__real_memory_map_check");
void wrap_check(const struct memory_map *map) __asm__("__wrap_memory_map_check");

/* Hardened firmware leaves free memory unmapped. OVMF does not, so this does it for OVMF, whose
 * tables are read-only, just after boot services have ended. */
void wrap_check(const struct memory_map *map)
{
    real_check(map);
    const uintptr_t cr0 = read_cr0();
    __asm__ volatile("mov %0, %%cr0" : : "r"(cr0 & ~CR0_WRITE_PROTECT) : "memory");
    struct board_bank bank;
    for (size_t i = 0; memory_map_bank(map, i, &bank); i++) {
        uintptr_t page = ((uintptr_t)bank.base + LARGE_PAGE - 1) & -LARGE_PAGE;
        for (; page + LARGE_PAGE <= (uintptr_t)bank.base + bank.size; page += LARGE_PAGE) {
            *last_entry_for(page) &= ~(uint64_t)PRESENT;
            __asm__ volatile("invlpg (%0)" : : "r"(page) : "memory");
            pages_unmapped++;
        }
    }
    __asm__ volatile("mov %0, %%cr0" : : "r"(cr0) : "memory");
}

static uint64_t rights_at(uintptr_t address)
{
    return *last_entry_for(address) & (PRESENT | WRITABLE | NO_EXECUTE);
}

TEST(uefi_kernel_maps_the_free_memory_that_firmware_did_not)
{
    CHECK(pages_unmapped > 0);
    struct board_bank bank;
    for (size_t i = 0; board_memory(i, &bank); i++)
        for (size_t offset = 0; offset < bank.size; offset += 4096)
            if (!CHECK(rights_at((uintptr_t)bank.base + offset) ==
                       (PRESENT | WRITABLE | NO_EXECUTE)))
                return;
}

TEST(uefi_kernel_can_neither_write_code_nor_run_data)
{
    CHECK(read_cr0() & CR0_WRITE_PROTECT);
    CHECK(rights_at((uintptr_t)lull_collect) == PRESENT);
    CHECK(rights_at((uintptr_t)&pages_unmapped) & NO_EXECUTE);
    CHECK(rights_at((uintptr_t)__builtin_frame_address(0)) & NO_EXECUTE);
    CHECK(rights_at((uintptr_t)lull_alloc(1)) & NO_EXECUTE);
    CHECK(!(rights_at(0) & PRESENT));
}
