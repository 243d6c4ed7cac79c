/* Each CPU as the emulator names it, and the registers that a collection sees. */
#ifndef TESTS_LOOPS_CPUS_H
#define TESTS_LOOPS_CPUS_H

#include <unicorn/unicorn.h>

/* Neighbours in the emulator's numbering. A call preserves the low `kept` bytes of each. */
struct registers {
    int first, count;
    unsigned bytes, kept;
};

struct cpu {
    const char *name;
    uc_arch arch;
    int mode, model, sp;
    unsigned word, red_zone;
    const struct registers *registers; /* ends with a count of 0 */
};

static const struct registers x86_64_registers[] = {{UC_X86_REG_RAX, 1, 8, 0},
                                                    {UC_X86_REG_RBX, 1, 8, 8},
                                                    {UC_X86_REG_RCX, 1, 8, 0},
                                                    {UC_X86_REG_RDX, 1, 8, 0},
                                                    {UC_X86_REG_RSI, 1, 8, 0},
                                                    {UC_X86_REG_RDI, 1, 8, 0},
                                                    {UC_X86_REG_RBP, 1, 8, 8},
                                                    {UC_X86_REG_R8, 4, 8, 0},
                                                    {UC_X86_REG_R12, 4, 8, 8},
                                                    {UC_X86_REG_XMM0, 16, 16, 0},
                                                    {0}};

static const struct registers i386_registers[] = {
    {UC_X86_REG_EAX, 1, 4, 0}, {UC_X86_REG_EBX, 1, 4, 4},
    {UC_X86_REG_ECX, 1, 4, 0}, {UC_X86_REG_EDX, 1, 4, 0},
    {UC_X86_REG_ESI, 1, 4, 4}, {UC_X86_REG_EDI, 1, 4, 4},
    {UC_X86_REG_EBP, 1, 4, 4}, {0}};

static const struct registers aarch64_registers[] = {
    {UC_ARM64_REG_X0, 19, 8, 0},   {UC_ARM64_REG_X19, 10, 8, 8},
    {UC_ARM64_REG_X29, 1, 8, 8},   {UC_ARM64_REG_X30, 1, 8, 0},
    {UC_ARM64_REG_Q0, 8, 16, 0},   {UC_ARM64_REG_Q8, 8, 16, 8},
    {UC_ARM64_REG_Q16, 16, 16, 0}, {0}};

/* Each is as wide as a word. The rest of the 8 bytes reads as 0 on RV32. */
static const struct registers riscv_registers[] = {{UC_RISCV_REG_X1, 1, 8, 0},
                                                   {UC_RISCV_REG_X5, 3, 8, 0},
                                                   {UC_RISCV_REG_X8, 2, 8, 8},
                                                   {UC_RISCV_REG_X10, 8, 8, 0},
                                                   {UC_RISCV_REG_X18, 10, 8, 8},
                                                   {UC_RISCV_REG_X28, 4, 8, 0},
                                                   {0}};

static const struct registers cortex_m_registers[] = {{UC_ARM_REG_R0, 4, 4, 0},
                                                      {UC_ARM_REG_R4, 8, 4, 4},
                                                      {UC_ARM_REG_R12, 1, 4, 0},
                                                      {UC_ARM_REG_LR, 1, 4, 0},
                                                      {UC_ARM_REG_S0, 16, 4, 0},
                                                      {UC_ARM_REG_S16, 16, 4, 4},
                                                      {0}};

static const struct registers arm_registers[] = {
    {UC_ARM_REG_R0, 4, 4, 0},   {UC_ARM_REG_R4, 8, 4, 4},
    {UC_ARM_REG_R12, 1, 4, 0},  {UC_ARM_REG_LR, 1, 4, 0},
    {UC_ARM_REG_D0, 8, 8, 0},   {UC_ARM_REG_D8, 8, 8, 8},
    {UC_ARM_REG_D16, 16, 8, 0}, {0}};

static const struct cpu cpus[] = {
    {"x86_64", UC_ARCH_X86, UC_MODE_64, UC_CPU_X86_QEMU64, UC_X86_REG_RSP, 8, 128,
     x86_64_registers},
    {"i386", UC_ARCH_X86, UC_MODE_32, UC_CPU_X86_QEMU32, UC_X86_REG_ESP, 4, 0, i386_registers},
    {"aarch64", UC_ARCH_ARM64, UC_MODE_ARM, UC_CPU_ARM64_A53, UC_ARM64_REG_SP, 8, 0,
     aarch64_registers},
    {"riscv64", UC_ARCH_RISCV, UC_MODE_RISCV64, UC_CPU_RISCV64_ANY, UC_RISCV_REG_SP, 8, 0,
     riscv_registers},
    {"riscv32", UC_ARCH_RISCV, UC_MODE_RISCV32, UC_CPU_RISCV32_ANY, UC_RISCV_REG_SP, 4, 0,
     riscv_registers},
    {"arm", UC_ARCH_ARM, UC_MODE_ARM, UC_CPU_ARM_CORTEX_A15, UC_ARM_REG_SP, 4, 0, arm_registers},
    /* The M33 runs the code of the smaller ones. */
    {"cortex-m", UC_ARCH_ARM, UC_MODE_THUMB, UC_CPU_ARM_CORTEX_M33, UC_ARM_REG_SP, 4, 0,
     cortex_m_registers},
};

#endif
