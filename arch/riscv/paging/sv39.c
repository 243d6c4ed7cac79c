/* RISC-V's three levels of page tables. */
#include <hal/paging.h>

enum {
    VALID = 0x01,
    READ_WRITE = 0x06,
    EXECUTE = 0x08,
    GLOBAL = 0x20,
    ACCESSED_DIRTY = 0xC0
};

#define MODE_SV39 ((uintptr_t)8 << 60)
#define GIGAPAGE ((uintptr_t)1 << 30)

/* The direct map is global. If its entries were references, it would keep every page alive. */
const struct lull_encoding paging_encoding = {
    .mask = 0x003ffffffffffc00, .shift = 2, .tag_mask = VALID | GLOBAL, .tag = VALID};
const uintptr_t paging_data_flags = READ_WRITE | ACCESSED_DIRTY;

void paging_map_kernel(uintptr_t *top)
{
    for (uintptr_t at = 0; at < PAGING_WINDOW; at += GIGAPAGE)
        *top++ = at >> paging_encoding.shift | VALID | GLOBAL | EXECUTE | paging_data_flags;
}

void paging_switch(const uintptr_t *top)
{
    const uintptr_t satp = top ? MODE_SV39 | (uintptr_t)top / PAGE_BYTES : 0;
    __asm__ volatile("csrw satp, %0\n"
                     "sfence.vma"
                     :
                     : "r"(satp)
                     : "memory");
}
