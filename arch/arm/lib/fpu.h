/* Lets code that was built without floating point read those registers, even while the kernel has
 * them off. It needs privilege. The assembler knows no such instruction then, so they are numbers,
 * which are the same in both instruction sets. */
#ifndef LULL_ARM_FPU_H
#define LULL_ARM_FPU_H

#include "inline.h"
#include <stdbool.h>
#include <stdint.h>

#ifdef __thumb__
#define VFP_INSTRUCTION ".inst.w "
#else
#define VFP_INSTRUCTION ".inst "
#endif

/* Runs one whose only core register is r0, and gives r0's new value. */
#define VFP_WITH_R0(code, value)                                          \
    __extension__({                                                       \
        register uintptr_t r0_ __asm__("r0") = (uintptr_t)(value);        \
        __asm__ volatile(VFP_INSTRUCTION #code : "+r"(r0_) : : "memory"); \
        r0_;                                                              \
    })
#define VFP_READ_FPEXC() VFP_WITH_R0(0xEEF80A10, 0)
#define VFP_WRITE_FPEXC(value) (void)VFP_WITH_R0(0xEEE80A10, value)
#define VFP_READ_MVFR0() VFP_WITH_R0(0xEEF70A10, 0)
#define VFP_STORE_D8_TO_D15(to) (void)VFP_WITH_R0(0xEC808B10, to)
#define VFP_STORE_D0_TO_D15(to) (void)VFP_WITH_R0(0xEC800B20, to)
#define VFP_STORE_D16_TO_D31(to) (void)VFP_WITH_R0(0xECC00B20, to)

enum {
    CPACR_PRIVILEGED_VFP = 5 << 20,
    CPACR_ONLY_16_DOUBLES = 1 << 30,
    FPEXC_ENABLED = 1 << 30
};

/* What to put back. */
struct vfp_loan {
    uint32_t status, access, exceptions;
};

static inline uint32_t vfp_access(void)
{
    uint32_t access;
    __asm__ volatile("mrc p15, 0, %0, c1, c0, 2" : "=r"(access));
    return access;
}

static inline void vfp_set_access(uint32_t access)
{
    __asm__ volatile("mcr p15, 0, %0, c1, c0, 2\nisb" : : "r"(access) : "memory");
}

static inline void vfp_end_loan(const struct vfp_loan *loan)
{
    vfp_set_access(loan->access);
    __asm__ volatile("msr cpsr_c, %0" : : "r"(loan->status) : "memory");
}

/* Turns the unit on, masked, so that the kernel never sees that. Returns false if there is none, or
 * the secure state keeps it: CPACR then ignores the request. */
static inline bool vfp_borrow(struct vfp_loan *loan)
{
    if (!lull_arm_is_privileged())
        return false;
    loan->status = lull_arm_status();
    __asm__ volatile("cpsid if" : : : "memory");
    loan->access = vfp_access();
    vfp_set_access((loan->access | CPACR_PRIVILEGED_VFP) & ~(uint32_t)CPACR_ONLY_16_DOUBLES);
    if (!(vfp_access() & CPACR_PRIVILEGED_VFP)) {
        vfp_end_loan(loan);
        return false;
    }
    loan->exceptions = VFP_READ_FPEXC();
    VFP_WRITE_FPEXC(FPEXC_ENABLED);
    return true;
}

static inline void vfp_give_back(const struct vfp_loan *loan)
{
    VFP_WRITE_FPEXC(loan->exceptions);
    vfp_end_loan(loan);
}

/* These two ask during a loan. */
static inline bool vfp_was_on(const struct vfp_loan *loan)
{
    return loan->access & CPACR_PRIVILEGED_VFP && loan->exceptions & FPEXC_ENABLED;
}

static inline bool vfp_has_32_doubles(void)
{
    return (VFP_READ_MVFR0() & 0xF) == 2 && !(vfp_access() & CPACR_ONLY_16_DOUBLES);
}

#endif
