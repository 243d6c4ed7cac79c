/* A lazy switch turns the floating-point unit off, and leaves a thread's values in it. */
#include "../hidden.h"
#include "machine.h"
#include <lull/cpu.h>
#include <lull/regions.h>

#define EVERY_NUMBER                                                                             \
    "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, " \
    "25, 26, 27, 28, 29, 30, 31"

#ifdef __aarch64__
#include <aarch64/kernel/sysreg.h>

/* Each half of a vector counts as a register. */
#define REGISTERS 64
#define LOAD_ALL ".arch_extension fp\n.irp n, " EVERY_NUMBER "\nldr q\\n, [%0, #16 * \\n]\n.endr"
#define IS_CALLEE_SAVED(index) ((index) % 2 == 0 && (index) / 2 >= 8 && (index) / 2 < 16)
#define LEVEL (SYSREG_READ(CurrentEL) >> 2)
#define TRAP_FLOAT (1U << 10)

static void set_access(bool on)
{
    if (LEVEL == 1)
        SYSREG_WRITE(cpacr_el1, on ? 3U << 20 : 0);
    else if (LEVEL == 2)
        SYSREG_WRITE(cptr_el2, on ? 0x33ff : 0x33ff | TRAP_FLOAT);
    else
        SYSREG_WRITE(cptr_el3, on ? 0 : TRAP_FLOAT);
}

static bool has_access(void)
{
    if (LEVEL == 1)
        return SYSREG_READ(cpacr_el1) != 0;
    return !((LEVEL == 2 ? SYSREG_READ(cptr_el2) : SYSREG_READ(cptr_el3)) & TRAP_FLOAT);
}
#elif defined(__arm__)
#include <arm/lib/fpu.h>

/* Each half of a double counts as a register. A kernel turns the unit off by FPEXC, or BY_CPACR. */
#define REGISTERS 64
#define LOAD_ALL                                                                 \
    "push {r0, r1}\nmov r0, %0\n" VFP_INSTRUCTION "0xECB00B20\n" VFP_INSTRUCTION \
    "0xECD00B20\npop {r0, r1}"
#define IS_CALLEE_SAVED(index) ((index) >= 16 && (index) < 32)

static void set_access(bool on)
{
    vfp_set_access(CPACR_PRIVILEGED_VFP);
#ifdef BY_CPACR
    VFP_WRITE_FPEXC(FPEXC_ENABLED);
    vfp_set_access(on ? CPACR_PRIVILEGED_VFP : 0);
#else
    VFP_WRITE_FPEXC(on ? FPEXC_ENABLED : 0);
#endif
}

static bool has_access(void)
{
    return vfp_access() & CPACR_PRIVILEGED_VFP && VFP_READ_FPEXC() & FPEXC_ENABLED;
}
#else
#include <riscv/kernel/csr.h>

#define REGISTERS 32
#if __riscv_xlen == 64
#define LOAD_ALL ".irp n, " EVERY_NUMBER "\nfld f\\n, 8 * \\n(%0)\n.endr"
#else
#define LOAD_ALL ".irp n, " EVERY_NUMBER "\nflw f\\n, 4 * \\n(%0)\n.endr"
#endif
#define IS_CALLEE_SAVED(index) ((index) == 8 || (index) == 9 || ((index) >= 18 && (index) < 28))

static void set_access(bool on)
{
    CSR_CLEAR(CSR(status), STATUS_FLOAT_STATE);
    CSR_SET(CSR(status), on ? STATUS_FLOAT_ON : 0);
}

static bool has_access(void)
{
    return CSR_READ(CSR(status)) & STATUS_FLOAT_STATE;
}
#endif

static NOINLINE void hold(unsigned index, uintptr_t hidden)
{
    static _Alignas(16) volatile uintptr_t values[REGISTERS];
    values[index] = ~hidden;
    set_access(true);
    __asm__ volatile(LOAD_ALL : : "r"(values) : "memory");
    set_access(false);
    values[index] = 0;
}

static bool each_keeps_an_object(void)
{
    bool all = true;
    for (unsigned index = 0; index < REGISTERS; index++)
        all &= alone_keeps_object(hold, index, lull_collect);
    return all;
}

static uintptr_t wanted;
static bool found;

static void search(void *frame, const void *sp)
{
    for (const volatile uintptr_t *at = sp; at < (const uintptr_t *)frame; at++)
        found |= ~*at == wanted;
}

/* The thread may get its access back before its registers are scanned. */
static bool spill_has_each_callee_saved(void)
{
    bool all = true;
    for (unsigned index = 0; index < REGISTERS; index++) {
        wanted = 0x5afe0000 + index;
        found = false;
        hold(index, wanted);
        wipe_dead_stack();
        lull_cpu_spill(search, __builtin_frame_address(0));
        all &= found == IS_CALLEE_SAVED(index);
    }
    return all;
}

#ifndef LULL_SMALL
static NOINLINE uintptr_t new_movable(void)
{
    static const struct lull_type movable = {.size = 32, LULL_MOVABLE};
    return ~(uintptr_t)lull_new(&movable);
}

static bool young_object_stays(void)
{
    if (lull_regions_start(NULL) != LULL_OK)
        return false;
    const uintptr_t hidden = new_movable();
    hold(3, hidden);
    wipe_dead_stack();
    const bool stays = lull_collect_young() == LULL_OK && is_alive(hidden);
    const uintptr_t garbage = new_movable();
    wipe_dead_stack();
    return stays && lull_collect_young() == LULL_OK && !is_alive(garbage);
}
#endif

int main(void)
{
    static _Alignas(16) char pool[64 << 10];
    report(lull_init(pool, sizeof pool, NULL) == LULL_OK, "starts");
    report(spill_has_each_callee_saved(), "the spill pushes the callee-saved registers");
    report(each_keeps_an_object(), "each register keeps an object");
#ifndef LULL_SMALL
    report(young_object_stays(), "a young object is neither moved nor freed");
#endif
    report(!has_access(), "the unit is still off");
    return finish();
}
