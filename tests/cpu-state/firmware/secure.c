/* Secure firmware for the AN505, as a chip's vendor would supply. It gives the kernel's memory, its
 * devices and the FPU to the non-secure state, and starts the kernel there. */
#include "secure.h"
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define KERNEL 0x00200000U
#define MIB (1U << 20)

static void open_region(uint32_t number, uint32_t start, uint32_t size)
{
    REGISTER(0xe000edd8) = number;
    REGISTER(0xe000eddc) = start;
    REGISTER(0xe000ede0) = (start + size - 32) | 1;
}

/* A memory's own controller has a bit for each block. */
static void open_blocks(uint32_t controller, uint32_t offset, uint32_t size)
{
    const uint32_t bytes_of_word = 32U * 32 << REGISTER(controller + 0x14);

    for (uint32_t at = offset; at < offset + size; at += bytes_of_word) {
        REGISTER(controller + 0x18) = at / bytes_of_word;
        REGISTER(controller + 0x1c) = UINT32_MAX;
    }
}

__attribute__((naked, used, section(".gateway"))) static void spin(void)
{
    __asm__("    sg\n"
            "    movs r1, #1\n"
            "    str r1, [r0]\n"
            "1:  ldr r1, [r0]\n"
            "    cmp r1, #2\n"
            "    bne 1b\n"
            "    bxns lr\n");
}

_Noreturn void start_kernel(void);
_Noreturn void start_kernel(void)
{
    const uint32_t *const vectors = (const uint32_t *)KERNEL;

    open_blocks(0x58007000, KERNEL, 2 * MIB);
    open_blocks(0x58008000, 0, 2 * MIB);
    open_blocks(0x58009000, 0, 2 * MIB);
    open_region(0, KERNEL, 2 * MIB);
    open_region(1, 0x28000000, 4 * MIB);
    open_region(2, 0x40000000, 256 * MIB);
    open_region(3, 0x80000000, 16 * MIB);
    open_region(4, SECURE_GATEWAY, 32);
    REGISTER(0xe000ede0) |= 2;         /* that one only to calls */
    REGISTER(0x50080014) = 1;          /* which the chip must allow too */
    REGISTER(0xe000edd0) = 1;          /* SAU_CTRL */
    REGISTER(0x50080070) = 1;          /* the timer */
    REGISTER(0x50080084) = 1U << 5;    /* the serial port */
    REGISTER(0xe000ed8c) = 3U << 10;   /* NSACR: the FPU */
    REGISTER(0xe000ed88) = 15U << 20;  /* CPACR: it is stacked here too */
    REGISTER(0xe000ed0c) = 0x05fa2000; /* AIRCR: hard faults go to the kernel */
    REGISTER(0xe002ed08) = KERNEL;     /* VTOR_NS */
    __asm__ volatile("dsb\n"
                     "isb\n"
                     "msr msp_ns, %0\n"
                     "bxns %1"
                     :
                     : "r"(vectors[0]), "r"(vectors[1] & ~1U)
                     : "memory");
    __builtin_unreachable();
}

__attribute__((section(".vectors"), used)) static const uintptr_t reset[] = {
    0x30008000, (uintptr_t)start_kernel};
