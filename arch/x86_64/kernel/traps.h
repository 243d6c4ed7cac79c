/* Interrupts, faults and context switches, which all enter through entry.S. */
#ifndef X86_64_TRAPS_H
#define X86_64_TRAPS_H

#define VECTOR_TIMER 32
#define VECTOR_SWITCH 33
#define VECTOR_POKE 34     /* board_cpu_interrupt */
#define VECTOR_SPURIOUS 47 /* older APICs force the low four bits to 1 */
#define VECTOR_NAP 48      /* of a higher priority than the rest */
#ifdef LULL_SMP
#define VECTOR_COUNT 49
#else
#define VECTOR_COUNT 48
#endif
#define TRAP_STUB_SIZE 16

#define CODE_SELECTOR 0x08
#define DATA_SELECTOR 0x10

#ifndef __ASSEMBLER__
#include <stdint.h>

enum frame_word {
    FRAME_RDI = 5,
    FRAME_VECTOR = 15,
    FRAME_ERROR,
    FRAME_RIP,
    FRAME_CS,
    FRAME_RFLAGS,
    FRAME_RSP,
    FRAME_SS,
    FRAME_WORDS
};

/* A saved context, at its stack pointer. Only UEFI's code has anything in the vector registers. */
struct frame {
#if defined(LULL_X86_64_MS_ABI)
    uint64_t xmm[16][2];
#endif
    uintptr_t words[FRAME_WORDS];
};

/* Loads the kernel's own segments and vectors. */
void traps_start(void);
void traps_start_on_other_cpu(void);

/* Between traps.c and entry.S. */
extern const char trap_stubs[];
void load_segments(void);
struct frame *trap(struct frame *frame);
void trap_resume(const struct frame *frame);

#endif
#endif
