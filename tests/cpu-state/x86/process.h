/* Runs a freestanding program as a Linux process, whatever its calling convention. */
#ifndef TESTS_CPU_STATE_X86_PROCESS_H
#define TESTS_CPU_STATE_X86_PROCESS_H

#include <lull/port.h>

#ifdef __x86_64__
#define SYSTEM_CALL(number64, number32, a, b, c)                        \
    __asm__ volatile("mov $" #number64 ", %%eax; syscall"               \
                     :                                                  \
                     : "D"((uintptr_t)(a)), "S"(b), "d"((uintptr_t)(c)) \
                     : "rax", "rcx", "r11", "memory")
#else
#define SYSTEM_CALL(number64, number32, a, b, c)            \
    __asm__ volatile("mov $" #number32 ", %%eax; int $0x80" \
                     :                                      \
                     : "b"(a), "c"(b), "d"(c)               \
                     : "eax", "memory")
#endif

static int run(void);

void lull_port_log(const char *text)
{
    for (; *text; text++)
        SYSTEM_CALL(1, 4, 1, text, 1);
}

void _start(void);
__attribute__((force_align_arg_pointer)) void _start(void)
{
    const int status = run();
    SYSTEM_CALL(60, 1, status, 0, 0);
}

#endif
