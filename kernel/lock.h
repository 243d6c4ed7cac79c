/* Locks that mask the calling CPU's interrupts, and keep the other CPUs out. On one CPU the mask is
 * all that it takes. Thread or handler; pairs nest.
 *
 * A holder never allocates or collects, so it waits for no other CPU to answer Lull. */
#ifndef KERNEL_LOCK_H
#define KERNEL_LOCK_H

#include <lull/port.h>

struct spinlock {
    unsigned owner; /* a CPU's number plus one, or 0 */
    unsigned depth;
};

#ifdef LULL_SMP
uintptr_t spin_lock(struct spinlock *lock);
void spin_unlock(struct spinlock *lock, uintptr_t saved);

/* Until this call, which is made outside every lock, they only mask. A panic may come before the
 * MMU is on, and atomic instructions need it. */
void spinlocks_start(void);

/* The kernel's lock covers threads, timers, mailboxes and the disk. Its holder may use the barrier,
 * which takes a lock of Lull's, so no port function may take this one. */
uintptr_t kernel_lock(void);
void kernel_unlock(uintptr_t saved);
#else
#define spin_lock(lock) ((void)(lock), lull_port_mask())
#define spin_unlock(lock, saved) lull_port_unmask(saved)
#define kernel_lock() lull_port_mask()
#define kernel_unlock(saved) lull_port_unmask(saved)
#endif

#endif
