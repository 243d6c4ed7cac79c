/* What the core may assume of RV32E, RV32I and RV64I; see <lull/cpu.h>.
 *
 * Code cannot ask which privilege mode it runs in. The library assumes machine mode; define
 * LULL_RISCV_SUPERVISOR for supervisor mode. Leaving it out there ends in an illegal instruction,
 * where the opposite default would leave interrupts unmasked. */
#ifndef LULL_RISCV_INLINE_H
#define LULL_RISCV_INLINE_H

#define LULL_CPU_ENTERS 1

#ifdef __riscv_zbb
#define LULL_CPU_HAS_BIT_SCAN 1
#endif

/* A Linux process may read no status register, and always finds its floating-point unit on. */
#if !defined(__riscv_float_abi_soft) && (!defined(__linux__) || !__STDC_HOSTED__)
#define LULL_CPU_SWITCHES_LAZILY 1
#endif

/* Since GCC 12 and clang 17, an -march such as rv32imac leaves out the instructions for CSRs. */
#if !defined(__riscv_zicsr) && (__GNUC__ >= 12 || (defined(__clang__) && __clang_major__ >= 17))
#define LULL_WITH_CSRS(text) ".option push\n.option arch, +zicsr\n" text "\n.option pop"
#else
#define LULL_WITH_CSRS(text) text
#endif

#ifdef LULL_RISCV_SUPERVISOR
#define LULL_RISCV_MODE "s"
#define LULL_RISCV_INTERRUPT_ENABLE 2

/* Machine mode may write sstatus too, but that masks only the interrupts that it has delegated.
 * The bits of the others in sie stay 0. */
static inline int lull_has_delegated_interrupts(void)
{
    unsigned long status;
    unsigned long enabled = ~0UL;
    __asm__ volatile(LULL_WITH_CSRS("csrrci %0, sstatus, 2\n"
                                    "csrrw %1, sie, %1\n"
                                    "csrrw %1, sie, %1\n"
                                    "csrw sstatus, %0")
                     : "=&r"(status), "+r"(enabled));
    return enabled != 0;
}
#define LULL_CPU_MASK_WORKS() lull_has_delegated_interrupts()
#else
#define LULL_RISCV_MODE "m"
#define LULL_RISCV_INTERRUPT_ENABLE 8
#endif
#define LULL_RISCV_STATUS LULL_RISCV_MODE "status"

#if __riscv_xlen == 64
#define LULL_RISCV_WORD "8"
#define LULL_RISCV_LOAD "ld"
#define LULL_RISCV_STORE "sd"
#else
#define LULL_RISCV_WORD "4"
#define LULL_RISCV_LOAD "lw"
#define LULL_RISCV_STORE "sw"
#endif

/* RV32E has only the first 16 registers, and so only s0 and s1. */
#ifdef __riscv_32e
#define LULL_RISCV_SAVED "0, 1"
#define LULL_RISCV_SAVED_COUNT "2"
#define LULL_RISCV_UNLESS_E(text)
#else
#define LULL_RISCV_SAVED "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11"
#define LULL_RISCV_SAVED_COUNT "12"
#define LULL_RISCV_UNLESS_E(text) text
#endif

/* Brackets a function in top-level assembly. */
#define LULL_ASM_BEGIN(name)                            \
    ".pushsection .text." #name ", \"ax\", @progbits\n" \
    ".globl " #name "\n"                                \
    ".type " #name ", @function\n"                      \
    ".balign 4\n" #name ":\n"
#define LULL_ASM_END(name) ".size " #name ", . - " #name "\n.popsection\n"

#endif
