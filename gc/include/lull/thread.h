/* What a scheduler tells Lull. A program with one thread and no scheduler needs none of it.
 *
 * A heap thread is one that may hold a pointer to an object. Other threads are never attached:
 * they cannot allocate objects, spoil no round, and need not be held off. Stacks grow downwards.
 *
 * lull_thread_attach, _detach and _list may wait for Lull's lock, and the other calls never do.
 * <lull/nowait.h> has a detach that does not. */
#ifndef LULL_THREAD_H
#define LULL_THREAD_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The kernel owns this struct, usually inside its task block, and fills in the first part. Either
 * it or the stack may be a heap object, which then lives until the thread is detached. */
struct lull_thread {
    const void *stack_low; /* guard pages lie outside these bounds */
    const void *stack_high;

    /* Where the scheduler keeps the stack pointer while the thread is switched out.
     * NULL: the whole stack is scanned. */
    void *const volatile *saved_sp;

    /* Registers that the scheduler saves outside the stack, if any. */
    const void *registers;
    size_t registers_size;

    struct {
        struct lull_thread *next;
        struct lull_thread *children[2];
        lull_status error;
        volatile bool collecting;
        volatile bool stackless;
        volatile bool ran;
        unsigned char attachment;
        unsigned char finalizers_nested;
        volatile bool showing; /* these two serve several CPUs, */
        bool astray;
        size_t reservation;
        const volatile uintptr_t *finalizing;
        const void *sp; /* and so does the rest */
        size_t asked;
        size_t shown;
        struct lull_thread *next_leaver;
        void (*release)(struct lull_thread *thread);
    } lull_private;
};

/* Makes a heap thread. Call it once the first context is built, and before the thread runs. Until
 * it returns, keep what that context points to alive yourself.
 * Idle or thread, or else it panics; logarithmic in the number of threads.
 * Fails with LULL_BAD_STACK, _BAD_RANGE or _OVERLAP. */
lull_status lull_thread_attach(struct lull_thread *thread);

/* Lull never reads the thread again. A thread may detach itself, if it then touches no object.
 * One that is killed inside a call to Lull may leak what that call was taking, and its locks
 * against collection stay held. Idle or thread; logarithmic in the number of threads. Fails
 * with LULL_NOT_REGISTERED. */
lull_status lull_thread_detach(struct lull_thread *thread);

/* Call at every switch, before `next` runs; NULL stands for any thread that is not attached.
 * Scheduler, with no other switch possible; constant time. Does nothing before lull_init. */
void lull_thread_switch(struct lull_thread *next);

/* Optional, for strict mode. A thread calls it when it wakes, with interrupts on. If its waking has
 * again and again undone the scan of its stack, it does that scan itself. Without this call, a deep
 * stack whose owner wakes often and never allocates ends in a forced round.
 * Any thread; constant time, or linear in its own stack. */
void lull_thread_woke(void);

/* The running heap thread, or NULL. Right after lull_init it is the one that the port described. */
struct lull_thread *lull_thread_current(void);

/* For a kernel that would rather list its threads than attach each. `describe` fills in the first
 * part of the `index`th heap thread, or returns false after the last; it runs with the heap threads
 * held off, and must not call Lull. Pass the result to lull_thread_switch for every listed thread.
 * Listed threads always need a quiet round, even in strict mode.
 * Thread, once; costs one allocation. */
struct lull_thread *lull_thread_list(bool (*describe)(size_t index, struct lull_thread *thread));

/* Between these two the calling thread's stack and registers hold no pointer that it will use
 * again, and it touches no object; it may wait, and call lull_idle, lull_step or lull_collect. It
 * is not scanned there, and spoils no round. Attached thread; constant time. Fail with
 * LULL_WRONG_CONTEXT, or _UNBALANCED. */
lull_status lull_stackless_begin(void);
lull_status lull_stackless_end(void);

/* Calls `body` with `arg` and the caller's registers saved on its stack. It is for code that would
 * save them where Lull cannot look, and may be preempted there: a secure function of TrustZone,
 * say. Anywhere; constant time, and never waits for Lull's lock. */
void lull_call_with_registers_saved(void (*body)(void *arg), void *arg);

/* Under LULL_HANDLERS_HIDE_NO_POINTERS, a handler or scheduler that moves heap pointers without the
 * barrier calls this each time it
 * runs; on several CPUs, after its last such move. Handler; constant time. */
void lull_handler_ran(void);

#ifdef __cplusplus
}
#endif
#endif
