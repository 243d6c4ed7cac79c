/* System registers, which the assembler knows only by their numbers. */
#ifndef ARM_CP15_H
#define ARM_CP15_H

#include <stdint.h>

#define SCTLR "0, %0, c1, c0, 0"
#define TTBR0 "0, %0, c2, c0, 0"
#define TTBCR "0, %0, c2, c0, 2"
#define DACR "0, %0, c3, c0, 0"
#define DFSR "0, %0, c5, c0, 0"
#define DFAR "0, %0, c6, c0, 0"
#define TLBIALL "0, %0, c8, c7, 0"
#define CNTFRQ "0, %0, c14, c0, 0"
#define CNTV_CTL "0, %0, c14, c3, 1"

/* The barriers keep a read from being made early, and make a write take effect at once. */
#define CP15_READ(name)                                         \
    __extension__({                                             \
        uint32_t value_;                                        \
        __asm__ volatile("isb; mrc p15, " name : "=r"(value_)); \
        value_;                                                 \
    })
#define CP15_WRITE(name, value) \
    __asm__ volatile("mcr p15, " name "; dsb; isb" : : "r"((uint32_t)(value)) : "memory")

#endif
