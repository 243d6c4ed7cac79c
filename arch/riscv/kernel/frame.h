/* What a trap pushes, and so what a thread that is not running has on top of its stack. */
#ifndef RISCV_FRAME_H
#define RISCV_FRAME_H

#ifdef __riscv_32e
#define REGISTERS 16
#else
#define REGISTERS 32
#endif

#define WORD (__riscv_xlen / 8)
#define FRAME_PC (REGISTERS * WORD)
#define FRAME_STATUS (FRAME_PC + WORD)
#define FRAME_FCSR (FRAME_PC + 2 * WORD)
#define FRAME_FLOATS (FRAME_PC + 4 * WORD)
#ifdef __riscv_flen
#define FRAME_SIZE (FRAME_FLOATS + 4 * __riscv_flen)
#else
#define FRAME_SIZE FRAME_FLOATS
#endif

/* A real ecall would go to the firmware, so cpu_switch fakes one from user mode, where nothing
 * runs. */
#define CAUSE_SWITCH 8

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct frame {
    uintptr_t x[REGISTERS]; /* sp, gp and tp for a fault report only */
    uintptr_t pc;
    uintptr_t status;
    uintptr_t fcsr;
    uintptr_t padding;
#ifdef __riscv_flen
    uint8_t f[32][__riscv_flen / 8];
#endif
};

_Static_assert(offsetof(struct frame, pc) == (size_t)FRAME_PC &&
                   sizeof(struct frame) == (size_t)FRAME_SIZE,
               "trap.S knows this layout");

/* Called by trap.S. Returns the frame to resume. */
struct frame *cpu_trap(struct frame *frame);

_Noreturn void cpu_report_fault(const struct frame *frame);

/* The board supplies this. It serves the timer, and returns true to ask for a thread switch. */
bool board_interrupt(void);
#endif

#endif
