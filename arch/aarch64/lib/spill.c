/* The callee-saved registers of AAPCS64: x19 to x29, and the low halves of v8 to v15. Also x18 and
 * the thread pointer, which are the platform's, and what a lazy switch leaves in v0 to v31. */
#include "fpu.h"
#include "inline.h"
#include <lull/cpu.h>

/* clang-format off */
#define SPILL_D8_TO_D15(base)            \
    "    stp d8, d9, [" base "]\n"       \
    "    stp d10, d11, [" base ", #16]\n" \
    "    stp d12, d13, [" base ", #32]\n" \
    "    stp d14, d15, [" base ", #48]\n"

#ifdef __ARM_NEON /* clang 14 defines __ARM_FP even with -mgeneral-regs-only */
#define SPILL_FLOATS SPILL_D8_TO_D15("sp")

/* A kernel that lets this build run serves the trap, and so saves the last owner's values. */
size_t lull_cpu_visit_lazy(void (*visit)(void *arg, uintptr_t value), void *arg)
{
    (void)visit;
    (void)arg;
    __asm__ volatile("fmov xzr, d0" : : : "memory");
    return 0;
}
#else
/* Nothing stops a program that uses floating point from linking a library built without it, and
 * its compiler parks pointers in d8 to d15. The C below leaves those as they are. */
#define SPILL_FLOATS                     \
    "    mov x0, sp\n"                   \
    "    bl lull_cpu_spill_floats\n"

static void store_callee_saved(uint64_t *words)
{
    __asm__ volatile(".arch_extension fp\n" SPILL_D8_TO_D15("%0") : : "r"(words) : "memory");
}

static void store_every_vector(uint64_t *words)
{
    __asm__ volatile(".arch_extension fp\n"
                     ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, "
                     "18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
                     "    str q\\n, [%0, #16 * \\n]\n"
                     ".endr" : : "r"(words) : "memory");
}
/* clang-format on */

void lull_cpu_spill_floats(uint64_t words[8]);
__attribute__((used)) void lull_cpu_spill_floats(uint64_t words[8])
{
    if (fpu_exists()) {
        fpu_borrow(store_callee_saved, words);
        return;
    }
    for (unsigned i = 0; i < 8; i++) /* stale words would keep garbage alive */
        ((volatile uint64_t *)words)[i] = 0;
}

size_t lull_cpu_visit_lazy(void (*visit)(void *arg, uintptr_t value), void *arg)
{
    _Alignas(16) uint64_t words[64];
    const size_t count = sizeof words / sizeof words[0];
    if (!fpu_is_off() || !fpu_exists())
        return 0;
    fpu_borrow(store_every_vector, words);
    for (volatile uint64_t *at = words; at < words + count; at++) {
        uint64_t value = *at; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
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
__asm__(LULL_ASM_BEGIN(lull_cpu_spill)
        "    stp x29, x30, [sp, #-16]!\n"
        "    mov x29, sp\n"
        "    stp x19, x20, [sp, #-16]!\n"
        "    stp x21, x22, [sp, #-16]!\n"
        "    stp x23, x24, [sp, #-16]!\n"
        "    stp x25, x26, [sp, #-16]!\n"
        "    stp x27, x28, [sp, #-16]!\n"
        "    mrs x9, tpidr_el0\n"
        "    stp x18, x9, [sp, #-16]!\n"
        "    mov x19, x0\n"
        "    mov x20, x1\n"
        "    sub sp, sp, #64\n"
        SPILL_FLOATS
        "    mov x0, x20\n"
        "    mov x1, sp\n"
        "    blr x19\n"
        "    ldp x19, x20, [x29, #-16]\n"
        "    mov sp, x29\n"
        "    ldp x29, x30, [sp], #16\n"
        "    ret\n"
        LULL_ASM_END(lull_cpu_spill));
/* clang-format on */
