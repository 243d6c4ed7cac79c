/* Enough of QEMU's `virt` machines to run `main` in whichever mode they start. A trap hangs. */
#ifndef TESTS_CPU_STATE_VIRT_MACHINE_H
#define TESTS_CPU_STATE_VIRT_MACHINE_H

#include "../report.h"

int main(void);
_Noreturn void power_off(int status);

#ifdef __aarch64__
#define CONSOLE (*(volatile char *)0x09000000)
__asm__(".pushsection .text.entry, \"ax\"\n"
        ".globl _start\n"
        "_start: ldr x0, =lull_port_stack_high\n"
        "    mov sp, x0\n"
        "    bl main\n"
        "    b power_off\n"
        ".popsection");

void power_off(int status)
{
    const uint64_t application_exit[] = {0x20026, status != 0};
    for (;;)
        __asm__ volatile("mov x1, %0; mov x0, #0x18; hlt #0xf000"
                         :
                         : "r"(application_exit)
                         : "x0", "x1", "memory");
}
#elif defined(__arm__)
#define CONSOLE (*(volatile char *)0x09000000)
__asm__(".pushsection .text.entry, \"ax\"\n"
        ".globl _start\n"
        ".type _start, %function\n"
        "_start: ldr r0, =lull_port_stack_high\n"
        "    mov sp, r0\n"
        "    bl main\n"
        "    b power_off\n"
        ".popsection");

#ifdef __thumb__
#define SEMIHOSTING_CALL "svc #0xab"
#else
#define SEMIHOSTING_CALL "svc #0x123456"
#endif

void power_off(int status)
{
    for (;;)
        __asm__ volatile("mov r1, %0; mov r0, #0x18;" SEMIHOSTING_CALL
                         :
                         : "r"(status ? 0x20023 : 0x20026)
                         : "r0", "r1", "memory");
}
#else
#define CONSOLE (*(volatile char *)0x10000000)
__asm__(".pushsection .text.entry, \"ax\"\n"
        ".globl _start\n"
        "_start: la sp, lull_port_stack_high\n"
        "    call main\n"
        "    tail power_off\n"
        ".popsection");

void power_off(int status)
{
    for (;;)
        *(volatile uint32_t *)0x100000 = status ? 0x13333 : 0x5555;
}
#endif

void lull_port_log(const char *text)
{
    while (*text)
        CONSOLE = *text++;
}

#endif
