/* Mutators that were detached without the lock. Its holder may be reading one's record or stack, so
 * each stays in the list of mutators until the lock is next taken. */
#include "shared.h"

#ifdef LULL_SMP

void lull_parallel_detach_later(struct lull_thread *thread,
                                void (*release)(struct lull_thread *thread))
{
    thread->lull_private.release = release;
    word saved = mask();
    thread->lull_private.next_leaver = lull_parallel.leavers;
    lull_parallel.leavers = thread;
    unmask(saved);
    want_idle_time();
}

void lull_let_leavers_go(void)
{
    ASSERT_LOCKED();
    word saved = mask();
    struct lull_thread *next = lull_parallel.leavers;
    lull_parallel.leavers = NULL;
    unmask(saved);

    while (next) {
        struct lull_thread *thread = next;
        void (*release)(struct lull_thread *) = thread->lull_private.release;
        next = thread->lull_private.next_leaver;
        thread->lull_private.next_leaver = NULL; /* in a root, it would keep a task block alive */
        lull_mutator_let_go(thread);
        if (release) {
            lull_callback_begin();
            release(thread);
            lull_callback_end();
        }
    }
}

#endif
