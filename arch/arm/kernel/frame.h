/* What an exception pushes, and so what a thread that is not running has on top of its stack. */
#ifndef ARM_FRAME_H
#define ARM_FRAME_H

#define MODE_SYSTEM 0x1f
#define CPSR_THUMB 0x20

#define VECTOR_UNDEFINED 1
#define VECTOR_SVC 2
#define VECTOR_PREFETCH_ABORT 3
#define VECTOR_DATA_ABORT 4
#define VECTOR_IRQ 6
#define VECTOR_FIQ 7

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

/* In the order of the pushes in vectors.S, from the last. */
struct frame {
#ifdef __ARM_NEON
    uint32_t fpscr;
    uint32_t padding;
    uint32_t d[32][2];
#endif
    uint32_t r[13];
    uint32_t lr;
    uint32_t pc;
    uint32_t cpsr;
};

/* Called by vectors.S with the number of the vector. Returns the frame to resume. */
struct frame *cpu_trap(struct frame *frame, unsigned vector);

_Noreturn void cpu_report_fault(const struct frame *frame, unsigned vector);

/* The board supplies this. It serves one IRQ, and returns true to ask for a thread switch. */
bool board_interrupt(void);
#endif

#endif
