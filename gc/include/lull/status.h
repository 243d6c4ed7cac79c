/* Why a call failed.
 *
 * None of these calls waits for Lull's lock. */
#ifndef LULL_STATUS_H
#define LULL_STATUS_H

#include <lull/internal/compiler.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum lull_status {
    LULL_OK = 0,

    LULL_NOT_STARTED,     /* a call before lull_init */
    LULL_ALREADY_STARTED, /* a second lull_init */
    LULL_BAD_CONFIG,      /* a setting is out of range */
    LULL_BAD_ARGUMENT,    /* NULL, or a count of 0, where neither makes sense */
    LULL_WRONG_CONTEXT,   /* not allowed in a handler, or outside a heap thread */
    LULL_IN_CALLBACK,     /* not allowed in a callback, or a handler that interrupts Lull */
    LULL_NOT_JOINED,      /* the calling CPU has not called lull_smp_join */
    LULL_UNBALANCED,      /* the end of something that was not begun */

    LULL_BAD_RANGE,      /* it starts at NULL, or wraps round the address space */
    LULL_BANK_TOO_SMALL, /* no room is left beside Lull's own tables */
    LULL_MISALIGNED,     /* a bank or root slot is not aligned to a pointer */
    LULL_OVERLAP,        /* with a bank, or with an attached stack */
    LULL_TOO_MANY_BANKS, /* no call gives this */
    LULL_TOO_MANY_HEAPS,
    LULL_TOO_MANY_TYPES,

    LULL_NO_MEMORY,     /* live objects fill the pool */
    LULL_FRAGMENTED,    /* enough is free, but not in one piece */
    LULL_OVER_QUOTA,    /* the heap may take no more pages */
    LULL_RESERVE_EMPTY, /* what was set aside for handlers, or for this thread, is used up */
    LULL_INHIBITED,     /* only a collection could help, and that is held off */
    LULL_TOO_LARGE,     /* larger than any bank, or the size overflows */
    LULL_BAD_ALIGNMENT, /* not a power of two */
    LULL_BAD_LAYOUT,    /* a type's field is misaligned or lies outside it */
    LULL_BAD_SIZE,      /* not a whole number of elements, or not the run's length */

    LULL_NOT_IN_HEAP,      /* not in Lull's memory */
    LULL_INTERIOR_POINTER, /* inside an object, not at its start */
    LULL_NOT_ALLOCATED,    /* in free memory: freed or collected already */
    LULL_PERMANENT,        /* the object is sealed */
    LULL_ROOTED,           /* a rooted or pinned object cannot be freed or resized */
    LULL_RESURRECTED,      /* no call gives this */
    LULL_NOT_REGISTERED,   /* no such root or thread */
    LULL_BAD_STACK,        /* bounds reversed or missing, or the stack pointer outside them */
    LULL_CORRUPT,          /* the verifier found damage */
    LULL_SELFTEST_FAILED,
    LULL_CANNOT_MASK, /* the default lull_port_mask does not work in the caller's CPU mode */
    LULL_IN_USE,      /* the memory to give back, or to grow into, is not free */
    LULL_NO_CLOCK     /* the port has no lull_port_clock */
} lull_status;

/* The cause of the caller's latest failure, which it then forgets; LULL_OK if there was none.
 * Each attached thread has its own, and handlers share one. Anywhere; constant time. */
lull_status lull_take_error(void);

/* A status as its constant's name, such as "LULL_NO_MEMORY". Anywhere. */
const char *lull_status_name(lull_status status);

#ifdef __cplusplus
}
#endif
#endif
