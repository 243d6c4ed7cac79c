/* What the sweep needs from a machine: a way to stop the victim after any instruction.
 *
 * There are two contexts. The *victim* runs the operation under test. The *director* does all the
 * rest: it builds the scene, plays the other threads, and checks the result. */
#ifndef TESTS_PREEMPT_MACHINE_H
#define TESTS_PREEMPT_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What two CPUs take from the pool for themselves. */
#ifdef LULL_SMP
#define CPU_STATE_BYTES 10240
#else
#define CPU_STATE_BYTES 0
#endif

/* On the host it also holds a compaction, or the answer to a handshake. */
#define VICTIM_STACK_WORDS (__STDC_HOSTED__ ? 512 : 320)

/* Of the side table. */
#define ROW_SIZE (16 * sizeof(void *) * sizeof(void *))

/* Enough for a bank that has rows to touch later. */
#define SPARE_RAM_BYTES (88 * ROW_SIZE)
#ifndef HAS_SPARE_RAM
#define HAS_SPARE_RAM 1
#endif

struct victim {
    _Alignas(16) uintptr_t stack[VICTIM_STACK_WORDS];
    void *volatile sp; /* while it is stopped, its registers lie on its stack from here up */
    volatile bool finished;
};

extern struct victim victim;

struct play {
    void (*prepare)(void); /* run by the director; it must always lead to the same state */
    void (*run)(void);     /* run by the victim */
};

/* Leaves the victim of a newly prepared play stopped after `count` instructions, or as soon after
 * as interrupts are unmasked. False if it finishes first. `count` may go back only in a call that
 * says `afresh`. */
bool machine_stop_after(const struct play *play, size_t count, bool afresh);

/* Runs `handler`, if any, as an interrupt handler, and then the victim to its end. */
void machine_resume(void (*handler)(void));

/* For a play's `prepare`. Only the plays that ask pay for having it put back. */
char *machine_spare_ram(void);

bool machine_in_handler(void);

/* The lowest address of the director's stack. */
const void *machine_stack_low(void);

/* What the machine calls: the whole test. The arguments are `[lean] [every=N] [OPERATION]`.
 * A lean sweep is for slow machines: at each point it tries the strongest adversary and one other,
 * in turn, and it samples the operations that only repeat others. */
bool sweep_all(const char *arguments);

/* For a machine that catches a fault: says which trial is under way. */
void sweep_describe_trial(void);

#endif
