/* A simulated machine for host tests, and Lull's port to it.
 *
 * A thread is only a context: a stack and registers that the test fills in by hand. The real stack
 * and static data are not scanned, so a C variable keeps nothing alive, and a test can say exactly
 * what must survive and what must go. The port fails the test if Lull breaks a rule of
 * <lull/port.h>.
 */
#ifndef TESTS_SUPPORT_SIM_H
#define TESTS_SUPPORT_SIM_H

#include <lull/port.h>
#include <setjmp.h>

enum {
    SIM_STACK_WORDS = 64,
    SIM_REGISTERS = 6,
    SIM_JUNK = 0xA5
};

struct sim_thread {
    struct lull_thread lull;
    void *sp; /* starts at stack[0], so that all of the stack is in use */
    void *registers[SIM_REGISTERS];
    void *stack[SIM_STACK_WORDS];
};

struct sim {
    struct sim_thread main;     /* the thread that called lull_init */
    struct sim_thread *running; /* NULL: idle */
    char *ram;                  /* the bank of the latest sim_start */
    size_t ram_size;

    bool masked;
    bool in_handler;
    bool held[2];       /* by enum lull_hold */
    size_t holds[2];    /* how often each was asked for */
    uint64_t clock;     /* advances by one at each reading, */
    unsigned slowness;  /* and by this much more */
    bool real_stack;    /* the running thread's stack pointer is the real one */
    bool flat_mask;     /* a broken port: any unmask lets interrupts in */
    jmp_buf *on_panic;  /* NULL: a panic fails the test */
    char log[16 << 10]; /* the start of what was logged; a panic's message goes here too */

    /* Each of these is optional. */
    void (*interrupt)(void);    /* runs as a handler on each side of each mask and hold */
    void (*released)(void);     /* runs whenever the heap threads are let go */
    bool (*pending)(void);      /* whether an interrupt waits */
    lull_status (*start)(void); /* in place of the usual lull_port_start */
};

extern struct sim sim;

enum {
    BOTH_PROMISES = LULL_HANDLERS_HIDE_NO_POINTERS | LULL_FIELDS_USE_THE_BARRIER
};

/* What sim_start and sim_restart promise, besides what their `config` does. */
extern unsigned sim_promises;

/* RAM full of junk, between two pages that fault. It starts on a 1 MiB border, and stays mapped. */
void *sim_ram(size_t size);

/* Shuts Lull down and resets the machine. */
void sim_reset(void);

/* Resets, and starts Lull on new RAM. A NULL `config` means the defaults. */
void sim_start(size_t size, const struct lull_config *config);

/* The same on the same RAM, for tests that start very often. */
void sim_restart(const struct lull_config *config);

/* Makes an empty context; the second also attaches it. */
void sim_make_context(struct sim_thread *thread);
void sim_attach(struct sim_thread *thread);

/* What follows runs in `thread`, or in the idle hook if that is NULL. */
void sim_switch(struct sim_thread *thread);

/* After a switch: lets the real stack stand for the running thread's, or every allocation would
 * take the slow path. */
void sim_open_fast_path(void);

/* Runs the statements as an interrupt handler. */
#define AS_HANDLER(...) (sim_enter_handler(), (void)({ __VA_ARGS__; }), sim_leave_handler())
void sim_enter_handler(void);
void sim_leave_handler(void);

/* Whether the log holds this text. */
bool sim_logged(const char *text);

/* Fails the test if anything is still masked or held. */
void sim_check_at_rest(void);

#endif
