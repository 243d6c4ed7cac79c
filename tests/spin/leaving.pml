/* Detaching under a spin lock: gc/plan/parallel/leavers.c. The first CPU takes Lull's lock `moves`
 * times, and then whenever idle time is wanted. With it, it reads a thread's record, and takes
 * interrupts whose handler wants the kernel's lock. The second CPU has that one, and detaches the
 * thread. All that they share is SHARED or under a lock, so memory is in order.
 *
 * The claims: nothing hangs, the record is not read after its release, and that release comes. */

/* The known-wrong variants. */
#define DETACH_WAITS          1
#define RELEASED_AT_ONCE      2
#define NO_LOOK_AT_UNLOCK     3
#define ASKS_BEFORE_IT_LEAVES 4

#define PLACES 1
#define CPUS   1
#include "memory.pml"

bool lull_locked, kernel_locked, is_linked = true, is_leaver, is_released, wants_idle, has_returned;

inline take(lock) { atomic { !lock -> lock = true } }

inline interrupt() {
    if
    :: true -> take(kernel_locked); kernel_locked = false
    :: skip
    fi
}

inline pause() {
    take(lull_locked);
    if
    :: atomic { is_leaver -> is_leaver = false }; is_linked = false; is_released = true
    :: else
    fi;
    wants_idle = false;
    if
    :: is_linked -> interrupt(); assert(!is_released)
    :: else
    fi;
    if
    :: is_leaver && flaw != NO_LOOK_AT_UNLOCK -> wants_idle = true
    :: else
    fi;
    lull_locked = false
}

proctype collector() {
    do
    :: moves > 0 -> moves--; pause()
    :: wants_idle -> pause()
    :: has_returned && !wants_idle -> break
    od;
    assert(is_released)
}

proctype reaper() {
    take(kernel_locked);
    if
    :: flaw == DETACH_WAITS ->
        take(lull_locked); is_linked = false; lull_locked = false; is_released = true
    :: flaw == RELEASED_AT_ONCE -> is_linked = false; is_released = true
    :: flaw == ASKS_BEFORE_IT_LEAVES -> wants_idle = true; is_leaver = true
    :: else -> is_leaver = true; wants_idle = true
    fi;
    kernel_locked = false;
    has_returned = true
}

init {
    set_up();
    atomic { run collector(); run reaper() }
}
