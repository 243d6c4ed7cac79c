/* Control registers of the mode that the kernel runs in; CSR(epc) is mepc or sepc. */
#ifndef RISCV_CSR_H
#define RISCV_CSR_H

#ifdef LULL_RISCV_SUPERVISOR
#define CSR(name) s##name
#define MODE 1
#define STATUS_PREVIOUS_MODE (MODE << 8)
#else
#define CSR(name) m##name
#define MODE 3
#define STATUS_PREVIOUS_MODE (MODE << 11)
#endif

#define STATUS_ENABLED (1 << MODE)
#define STATUS_WAS_ENABLED (16 << MODE)
#define STATUS_FLOAT_STATE (3 << 13)
#define STATUS_FLOAT_ON (1 << 13)

#define INTERRUPT_SOFTWARE MODE
#define INTERRUPT_TIMER (4 + MODE)

#ifndef __ASSEMBLER__
#include <stdint.h>

#define CSR_TEXT(csr) #csr
#define CSR_READ(csr)                                               \
    __extension__({                                                 \
        uintptr_t value_;                                           \
        __asm__ volatile("csrr %0, " CSR_TEXT(csr) : "=r"(value_)); \
        value_;                                                     \
    })
#define CSR_SET(csr, bits) \
    __asm__ volatile("csrs " CSR_TEXT(csr) ", %0" : : "r"((uintptr_t)(bits)) : "memory")
#define CSR_CLEAR(csr, bits) \
    __asm__ volatile("csrc " CSR_TEXT(csr) ", %0" : : "r"((uintptr_t)(bits)) : "memory")
#endif

#endif
