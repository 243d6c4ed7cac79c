/* The callee-saved registers of the AAPCS: r4-r11 and d8-d15. Also the thread pointer, which is the
 * platform's, and what a lazy switch leaves in d0-d31. */
#include "../../cortex-m/lib/thumb.h"
#include "fpu.h"
#include "inline.h"
#include <lull/cpu.h>

#ifdef __ARM_FP
#define SPILL_FLOATS "    vpush {d8-d15}\n"

/* A kernel that lets this build run serves the trap, and so saves the last owner's values. */
size_t lull_cpu_visit_lazy(void (*visit)(void *arg, uintptr_t value), void *arg)
{
    (void)visit;
    (void)arg;
    __asm__ volatile("vmov.f32 s0, s0" : : : "memory");
    return 0;
}
#else
/* A soft-float library links into a softfp program, whose compiler parks pointers in d8-d15. The C
 * below leaves those as they are. */
#define SPILL_FLOATS    \
    "    sub sp, #64\n" \
    "    mov r0, sp\n"  \
    "    bl lull_cpu_spill_floats\n"

void lull_cpu_spill_floats(uint32_t words[16]);
__attribute__((used)) void lull_cpu_spill_floats(uint32_t words[16])
{
    struct vfp_loan loan;
    if (vfp_borrow(&loan)) {
        VFP_STORE_D8_TO_D15(words);
        vfp_give_back(&loan);
        return;
    }
    for (unsigned i = 0; i < 16; i++) /* stale words would keep garbage alive */
        ((volatile uint32_t *)words)[i] = 0;
}

size_t lull_cpu_visit_lazy(void (*visit)(void *arg, uintptr_t value), void *arg)
{
    uint32_t words[64];
    size_t count = 0;
    struct vfp_loan loan;
    if (!vfp_borrow(&loan))
        return 0;
    if (!vfp_was_on(&loan)) {
        VFP_STORE_D0_TO_D15(words);
        count = vfp_has_32_doubles() ? 64 : 32;
    }
    if (count > 32)
        VFP_STORE_D16_TO_D31(words + 32);
    vfp_give_back(&loan);

    for (volatile uint32_t *at = words; at < words + count; at++) {
        uint32_t value = *at; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
        if (value) {
            *at = 0;
            visit(arg, value);
        }
    }
    return count;
}
#endif

/* `body` preserves these registers, so only those that are changed here are popped. */
/* clang-format off */
LULL_NAKED void lull_cpu_spill(LULL_IN_REGISTER void (*body)(void *arg, const void *sp),
                               LULL_IN_REGISTER void *arg)
{
    __asm__(".syntax unified\n"
            "    push {r4-r6, lr}\n"
            "    mov r4, sp\n"
            "    mov r5, r0\n"
            "    mov r6, r1\n"
            "    mrc p15, 0, r3, c13, c0, 3\n"
            "    push {r3, r7-r11}\n"
            SPILL_FLOATS
            "    mov r0, r6\n"
            "    mov r1, sp\n"
            "    blx r5\n"
            "    mov sp, r4\n"
            "    pop {r4-r6, pc}\n");
}
/* clang-format on */
