/* System registers, by the names that the assembler knows. */
#ifndef AARCH64_SYSREG_H
#define AARCH64_SYSREG_H

#include <stdint.h>

/* The barriers keep a read from being made early, and make a write take effect at once. */
#define SYSREG_READ(name)                                       \
    __extension__({                                             \
        uint64_t value_;                                        \
        __asm__ volatile("isb; mrs %0, " #name : "=r"(value_)); \
        value_;                                                 \
    })
#define SYSREG_WRITE(name, value) \
    __asm__ volatile("msr " #name ", %0; isb" : : "r"((uint64_t)(value)) : "memory")

#endif
