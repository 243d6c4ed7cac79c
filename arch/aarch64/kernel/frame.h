/* What an exception pushes, and so what a thread that is not running has on top of its stack. */
#ifndef AARCH64_FRAME_H
#define AARCH64_FRAME_H

#define FRAME_PC 256
#define FRAME_FPSR 272
#define FRAME_VECTORS 288
#ifdef __ARM_NEON
#define FRAME_SIZE 800
#else
#define FRAME_SIZE 272
#endif

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct frame {
    uint64_t x[31];
    uint64_t sp; /* for a fault report only */
    uint64_t pc;
    uint64_t pstate;
#ifdef __ARM_NEON
    uint64_t fpsr;
    uint64_t fpcr;
    uint64_t v[32][2];
#endif
};

_Static_assert(offsetof(struct frame, pc) == FRAME_PC && sizeof(struct frame) == FRAME_SIZE,
               "vectors.S knows this layout");

/* Called by vectors.S with the number of the vector. Returns the frame to resume. */
struct frame *cpu_trap(struct frame *frame, unsigned vector);

_Noreturn void cpu_report_fault(const struct frame *frame, unsigned vector);

/* The board supplies this. It serves one IRQ, and returns true to ask for a thread switch. */
bool board_interrupt(void);
#endif

#endif
