#include "uefi.h"

#include "../pc/pc.h"

#include <hal/board.h>
#include <hal/kernel.h>
#include <lull/port.h>
#include <lull/selftest.h>

static const char *command_line = ""; /* or a collected object */

void *boot_must_exist(void *object)
{
    if (!object)
        kernel_panic("allocating at boot: %s", lull_status_name(lull_take_error()));
    return object;
}

void firmware_must_succeed(EFI_STATUS status, const char *service)
{
    if (EFI_ERROR(status))
        kernel_panic("%s failed with status %lx", service, (unsigned long)status);
}

static void start_heap(EFI_BOOT_SERVICES *boot)
{
    EFI_PHYSICAL_ADDRESS pages;
    firmware_must_succeed(boot->AllocatePages(AllocateAnyPages, EfiLoaderData,
                                              BOOT_HEAP_SIZE / EFI_PAGE_SIZE, &pages),
                          "AllocatePages");
    lull_status status = lull_selftest((void *)pages, BOOT_HEAP_SIZE, NULL);
    if (status == LULL_OK)
        status = lull_init((void *)pages, BOOT_HEAP_SIZE, NULL);
    if (status != LULL_OK)
        kernel_panic("starting the heap under boot services: %s", lull_status_name(status));
}

/* A boot entry may carry binary data in place of options, which is then no command line. */
static void read_command_line(EFI_HANDLE image, EFI_BOOT_SERVICES *boot)
{
    EFI_GUID protocol = LOADED_IMAGE_PROTOCOL;
    EFI_LOADED_IMAGE *loaded;
    firmware_must_succeed(boot->HandleProtocol(image, &protocol, (void **)&loaded),
                          "HandleProtocol");

    const CHAR16 *options = loaded->LoadOptions;
    const size_t length = loaded->LoadOptionsSize / sizeof(*options);
    char *line = boot_must_exist(lull_alloc(length + 1));
    for (size_t i = 0; i < length && options[i]; i++) {
        if (options[i] < ' ' || options[i] > '~')
            return;
        line[i] = (char)options[i];
    }
    command_line = line;
}

/* Only assembly calls this, which link-time optimisation does not see. */
__attribute__((used)) void uefi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    static CHAR16 notice[] = u"Lull reports on the first serial port.\r\n";
    system->ConOut->OutputString(system->ConOut, notice);
    serial_start();
    start_heap(system->BootServices);
    read_command_line(image, system->BootServices);
    make_keepsakes();
    leave_boot_services(image, system->BootServices);
    lull_port_log("# collected garbage under boot services, and left them\n");

    lull_port_mask();
    paging_start();
    pc_run_kernel(0);
}

const char *board_command_line(void)
{
    return command_line;
}
