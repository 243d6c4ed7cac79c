/* Interrupts, faults and context switches, which all enter through entry.S. */
#ifndef X86_64_TRAPS_H
#define X86_64_TRAPS_H

#define VECTOR_TIMER 32
#define VECTOR_SWITCH 33
#define VECTOR_SPURIOUS 47 /* older APICs force the low four bits to 1 */
#define VECTOR_COUNT 48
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

/* Between traps.c and entry.S. */
extern const char trap_stubs[];
void load_segments(void);
struct frame *trap(struct frame *frame);

#endif
#endif
