#include "../lock.h"

#include "freeze.h"

#include <hal/smp.h>
#include <lull/smp.h>

static bool started;
static struct spinlock the_kernel_lock;

void spinlocks_start(void)
{
    started = true;
}

/* Acquiring keeps what the lock protects from being read before it is ours. */
static bool try_lock(struct spinlock *lock, unsigned self)
{
    unsigned nobody = 0;
    return __atomic_load_n(&lock->owner, __ATOMIC_RELAXED) == nobody &&
           __atomic_compare_exchange_n(&lock->owner, &nobody, self, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

/* No queue: a virtual CPU that is off the host when its turn comes would hold up all behind it. */
uintptr_t spin_lock(struct spinlock *lock)
{
    const uintptr_t saved = lull_port_mask();
    if (!started)
        return saved;
    const unsigned self = cpu_number() + 1;
    if (__atomic_load_n(&lock->owner, __ATOMIC_RELAXED) != self)
        for (unsigned turns = 0; !try_lock(lock, self) && !others_are_frozen(); turns++)
            lull_port_relax(turns);
    lock->depth++;
    return saved;
}

/* Releasing keeps our stores from landing after the next owner has begun. */
void spin_unlock(struct spinlock *lock, uintptr_t saved)
{
    if (started && !--lock->depth)
        __atomic_store_n(&lock->owner, 0, __ATOMIC_RELEASE);
    lull_port_unmask(saved);
}

uintptr_t kernel_lock(void)
{
    return spin_lock(&the_kernel_lock);
}

void kernel_unlock(uintptr_t saved)
{
    spin_unlock(&the_kernel_lock, saved);
}
