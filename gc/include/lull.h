/* Lull: a freestanding allocator and garbage collector. This header is all a first program needs.
 *
 * Each function says from where it may be called:
 *   thread   a heap thread: the one that called lull_init, or one attached by <lull/thread.h>
 *   idle     the scheduler's idle hook, which need not be a heap thread
 *   handler  an interrupt handler
 * A function that fails returns NULL or a status, and leaves the cause for lull_take_error.
 *
 * On several CPUs a call may wait for Lull's lock, and must then not be made under a spin lock: see
 * <lull/nowait.h>. Each header says which calls may. Here lull_base, lull_size, LULL_STORE and
 * lull_request_cycle never do, and the rest may. No call of a handler's does.
 *
 * A library built with LULL_SMALL has only a part of this, at other costs: see docs/small.md. */
#ifndef LULL_H
#define LULL_H

#include <lull/config.h>
#include <lull/status.h>
#include <lull/type.h>
#include <lull/version.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts Lull on one bank of RAM, and makes the caller a heap thread. `base` is aligned to a
 * pointer; a NULL `config` means the defaults. Constant time, whatever the size.
 * Fails with LULL_BAD_RANGE, _BANK_TOO_SMALL, _MISALIGNED, _BAD_CONFIG, _BAD_STACK, _CANNOT_MASK,
 * _NO_CLOCK or _ALREADY_STARTED; or with LULL_TOO_LARGE for a bank of about 64 GiB or more. */
lull_status lull_init(void *base, size_t size, const struct lull_config *config);

/* For lull_init alone. A program that passes a plain NULL links no code for settings. */
lull_status lull_init_with(void *base, size_t size, const struct lull_config *config);
lull_status lull_init_by_default(void *base, size_t size);

#ifdef __OPTIMIZE__
extern __inline__ __attribute__((gnu_inline, always_inline)) lull_status
lull_init(void *base, size_t size, const struct lull_config *config)
{
    return __builtin_constant_p(!config) && !config ? lull_init_by_default(base, size)
                                                    : lull_init_with(base, size, config);
}
#endif

/* Adds a bank, in any phase and any order; <lull/bank.h> has more. When memory is short, a piece
 * that adjoins a bank extends it. Thread; linear in the number of banks, or then in that bank's
 * size. Fails as lull_init does, or with LULL_OVERLAP. */
lull_status lull_add_memory(void *base, size_t size);

/* Forgets every object, bank, root and thread, and gives the RAM back to the caller.
 * Thread, when nothing else uses the heap; constant time. */
void lull_shutdown(void);

/* Allocation. Objects are aligned to two pointers, and a size of 0 gives a distinct object.
 * A thread may pay for a slice, or for a whole cycle when memory is exhausted. A handler never
 * collects. Fails with LULL_NO_MEMORY, _FRAGMENTED or _TOO_LARGE; the typed ones also with
 * LULL_BAD_LAYOUT or _TOO_MANY_TYPES. A caller whose stack Lull would not scan is refused, with
 * LULL_WRONG_CONTEXT or _BAD_STACK. */
void *lull_alloc(size_t size);                /* plain: zeroed, may hold pointers anywhere */
void *lull_alloc_data(size_t size);           /* data: never scanned, not zeroed */
void *lull_new(const struct lull_type *type); /* typed: zeroed, traced precisely */
void *lull_new_array(const struct lull_type *type, size_t count);

/* Resizes an object, keeping its kind, heap, alignment, finalizers, weak references and table
 * entries; NULL allocates a plain one. Added bytes are zero, except in data. A typed object takes a
 * whole number of elements. It moves only to grow, and only if what follows it is in use; shrinking
 * needs no memory. Thread; linear in the bytes added or moved, and in a move, if a weak field
 * points to the object, in the weak fields. Fails as allocation and lull_free do, and then leaves
 * the object as it was. */
void *lull_realloc(void *address, size_t size);

/* The same, but it fails with LULL_IN_USE rather than move the object, and never collects. */
lull_status lull_resize(void *address, size_t size);

/* Optional: makes an object's memory reusable at once, or if a weak field has pointed to it, after
 * the next cycle. Ignores NULL. Thread, or a handler that has
 * a reserve; constant time, unless weak tables or root groups name the object.
 * Refuses with LULL_NOT_IN_HEAP, _INTERIOR_POINTER, _NOT_ALLOCATED or _PERMANENT. */
void lull_free(void *address);

/* The start of the allocated object around `address`, or NULL; and how many bytes that object may
 * use, or 0. Thread or handler; constant time. On several CPUs, the answer for an address that is
 * in no live object may be one beside it that is just being made or swept. */
void *lull_base(const void *address);
size_t lull_size(const void *address);

/* The write barrier, for the promises of <lull/config.h> that ask for it. Each argument is
 * evaluated once. Thread or handler; constant time.
 *
 * Both accesses are volatile so that the store stays before the test: the other way round, marking
 * could start and pass the slot between the two. */
#define LULL_STORE(lvalue, pointer)                                                           \
    do {                                                                                      \
        __typeof__(lvalue) volatile *const lull_slot = &(lvalue);                             \
        __typeof__(lvalue) const lull_value = (pointer);                                      \
        LULL_PUBLISH(lull_slot, lull_value);                                                  \
        if (__builtin_expect(LULL_BARRIER_ON(), 0)) {                                         \
            lull_barrier(lull_slot, lull_value);                                              \
            __asm__ volatile(""); /* for a tail call, GCC on Arm saves a register up front */ \
        }                                                                                     \
    } while (0)

/* For LULL_STORE alone. On several CPUs, a marker that reads the pointer must also see the object's
 * birth. The flag needs no order, as marking waits until each CPU has seen it. Its name tells the
 * two builds apart, so that code compiled for one does not link with the other. */
#ifdef LULL_SMP
#define lull_barrier_on lull_barrier_of_a_library_built_with_LULL_SMP
#define LULL_PUBLISH(slot, value) __atomic_store_n(slot, value, __ATOMIC_RELEASE)
#define LULL_BARRIER_ON() __atomic_load_n(&lull_barrier_on, __ATOMIC_RELAXED)
#else
#define lull_barrier_on lull_barrier_of_a_library_built_without_LULL_SMP
#define LULL_PUBLISH(slot, value) (*(slot) = (value))
#define LULL_BARRIER_ON() lull_barrier_on
#endif
extern volatile bool lull_barrier_on;
void lull_barrier(const volatile void *slot, const volatile void *value);

/* Runs slices until `work_pending(arg)` says to stop (NULL: never), and returns true if more
 * remain. Returns false at once when there is nothing worth doing, so that the CPU can sleep. It
 * leaves the next cycle to the next call if threads keep allocating, and forces a round only for
 * handlers that are running out of memory.
 * `work_pending` must not touch the heap or wait: a masked round asks it too. Idle or thread. */
bool lull_idle(bool (*work_pending)(void *), void *arg);

/* The same for a gap that will end after so much of lull_port_clock's time. It starts no slice or
 * round that is known to take longer, but for handlers as above, and returns true only if
 * `work_pending` has stopped it. Fails with LULL_NO_CLOCK. */
bool lull_idle_for(uint64_t time, bool (*work_pending)(void *), void *arg);

/* Runs one slice, and returns true if more remain. For a masked round, or when round after round is
 * spoilt, it holds the heap threads off for a whole one. Idle or thread. */
bool lull_step(void);

/* Makes the next lull_idle or lull_step start a cycle, however little was allocated.
 * Anywhere; constant time. */
void lull_request_cycle(void);

/* Reclaims everything that is unreachable now. Idle or thread; linear in the memory in use.
 * With LULL_BAD_STACK or _INHIBITED it reclaims nothing. */
void lull_collect(void);

#ifdef __cplusplus
}
#endif
#endif
