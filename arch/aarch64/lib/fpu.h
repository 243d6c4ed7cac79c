/* Lets code that was built without floating point read those registers, even while the kernel has
 * them off. This needs EL1 or above. */
#ifndef LULL_AARCH64_FPU_H
#define LULL_AARCH64_FPU_H

#include <stdbool.h>
#include <stdint.h>

#define LULL_READ_SYSTEM(name)                             \
    __extension__({                                        \
        uint64_t value_;                                   \
        __asm__ volatile("mrs %0, " #name : "=r"(value_)); \
        value_;                                            \
    })
#define LULL_WRITE_SYSTEM(name, value) \
    __asm__ volatile("msr " #name ", %0\nisb" : : "r"(value) : "memory")

/* With HCR_EL2.E2H set, cpacr_el1 names the control of EL2. So that counts as level 1. */
static inline unsigned fpu_level(void)
{
    unsigned level = LULL_READ_SYSTEM(CurrentEL) >> 2 & 3;
    return level == 2 && LULL_READ_SYSTEM(hcr_el2) >> 34 & 1 ? 1 : level;
}

static inline uint64_t fpu_control(unsigned level)
{
    if (level == 1)
        return LULL_READ_SYSTEM(cpacr_el1);
    return level == 2 ? LULL_READ_SYSTEM(cptr_el2) : LULL_READ_SYSTEM(cptr_el3);
}

static inline void fpu_set_control(unsigned level, uint64_t control)
{
    if (level == 1)
        LULL_WRITE_SYSTEM(cpacr_el1, control);
    else if (level == 2)
        LULL_WRITE_SYSTEM(cptr_el2, control);
    else
        LULL_WRITE_SYSTEM(cptr_el3, control);
}

/* FPEN is set, or TFP cleared. */
static inline uint64_t fpu_with_access(unsigned level, uint64_t control)
{
    return level == 1 ? control | 1U << 20 : control & ~(uint64_t)(1U << 10);
}

static inline bool fpu_is_off(void)
{
    unsigned level = fpu_level();
    uint64_t control = fpu_control(level);
    return control != fpu_with_access(level, control);
}

static inline bool fpu_exists(void)
{
    return (LULL_READ_SYSTEM(id_aa64pfr0_el1) >> 16 & 0xF) != 0xF;
}

/* Calls `store` with the unit on. Every exception is masked, so that the kernel never sees that. */
static inline void fpu_borrow(void (*store)(uint64_t *words), uint64_t *words)
{
    uint64_t masks = LULL_READ_SYSTEM(daif);
    __asm__ volatile("msr daifset, #15" : : : "memory");
    unsigned level = fpu_level();
    uint64_t control = fpu_control(level);
    fpu_set_control(level, fpu_with_access(level, control));
    store(words);
    fpu_set_control(level, control);
    LULL_WRITE_SYSTEM(daif, masks);
}

#endif
