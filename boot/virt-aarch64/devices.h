/* Where QEMU's Arm `virt` machine keeps things. */
#ifndef VIRT_AARCH64_DEVICES_H
#define VIRT_AARCH64_DEVICES_H

#include <stdint.h>

enum {
    GIC_DISTRIBUTOR = 0x08000000, /* version 2 */
    GIC_CPU = 0x08010000,
    UART = 0x09000000, /* a PL011 */
    RAM = 0x40000000
};

#define DEVICE_REGISTER(address) (*(volatile uint32_t *)(uintptr_t)(address))

#endif
