/* Where QEMU's Arm `virt` machine keeps things. */
#ifndef VIRT_ARM_DEVICES_H
#define VIRT_ARM_DEVICES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GIC_DISTRIBUTOR = 0x08000000, /* version 2 */
    GIC_CPU = 0x08010000,
    UART = 0x09000000, /* a PL011 */
    RAM = 0x40000000
};

#define DEVICE_REGISTER(address) (*(volatile uint32_t *)(uintptr_t)(address))

#define DISTRIBUTOR_CONTROL DEVICE_REGISTER(GIC_DISTRIBUTOR)
#define DISTRIBUTOR_ENABLE DEVICE_REGISTER(GIC_DISTRIBUTOR + 0x100)
#define CPU_CONTROL DEVICE_REGISTER(GIC_CPU)
#define CPU_PRIORITY_MASK DEVICE_REGISTER(GIC_CPU + 0x04)
#define CPU_ACKNOWLEDGE DEVICE_REGISTER(GIC_CPU + 0x0c)
#define CPU_END DEVICE_REGISTER(GIC_CPU + 0x10)
#define EVERY_PRIORITY 0xff

enum {
    IRQ_POKE = 0, /* board_cpu_interrupt */
    IRQ_TIMER = 27,
    IRQ_SPURIOUS = 1023
};
#define IRQ_WITHOUT_SENDER 0x3ff

/* Lets the timer's interrupt through to the calling CPU. */
void gic_start(void);

/* Serves one IRQ, and returns true to ask for a thread switch. */
bool gic_serve(void);

#endif
