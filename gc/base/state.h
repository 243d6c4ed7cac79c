/* Where the modules' state lies. Each module defines a struct of its own, and places it after that
 * of a module below. The plan puts them all in one static object, so that root scans can leave it
 * out at once: its counts and granule numbers could pass for pointers. It is zero before lull_init.
 */
#ifndef LULL_BASE_STATE_H
#define LULL_BASE_STATE_H

#include "atomic.h"

/* The alignment is spelt out, as the type is incomplete here. Without it, a CPU that traps on
 * unaligned accesses would get a byte at a time, and a handler could see half a word. */
extern OWN_CACHE_LINE _Alignas(uint64_t) struct all_state lull_state;

/* Defines PLACE_AT and PLACE_END, for the state that follows an offset. */
#define PLACE_STATE(place, type, after)                                \
    enum {                                                             \
        place##_AT = ((after) + _Alignof(type) - 1) & -_Alignof(type), \
        place##_END = place##_AT + sizeof(type)                        \
    }

/* Some CPUs have short instructions for the first few bytes only, so those are kept for the flags
 * that are tested most. */
#ifdef LULL_SMP
#define FLAG_BYTES (2 * CACHE_LINE)
#else
#define FLAG_BYTES 8
#endif

#define STATE(place, type) (*(type *)((char *)&lull_state + place##_AT))

#endif
