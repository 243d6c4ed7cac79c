/* A UEFI application that uses the heap under boot services, and then becomes the kernel. */
#ifndef BOOT_UEFI_H
#define BOOT_UEFI_H

#include <efi.h>
#include <stddef.h>

#define BOOT_HEAP_SIZE ((size_t)256 << 10)
#define KEEPSAKES 64

/* A list made under boot services among much garbage, which lasts into the kernel. */
struct keepsake {
    struct keepsake *older;
    unsigned number; /* from 1 */
    size_t cycles;   /* finished when it was made */
};
extern struct keepsake *keepsakes;
void make_keepsakes(void);

/* The tables are built under boot services, and used after them. The first call maps 4 GiB. */
void paging_prepare(EFI_BOOT_SERVICES *boot);
void paging_map(EFI_BOOT_SERVICES *boot, uint64_t start, uint64_t end);
void paging_start(void);

/* Afterwards board_memory works, and the firmware does not. */
void leave_boot_services(EFI_HANDLE image, EFI_BOOT_SERVICES *boot);

_Noreturn void uefi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system);

/* These panic. */
void *boot_must_exist(void *object);
void firmware_must_succeed(EFI_STATUS status, const char *service);

#endif
