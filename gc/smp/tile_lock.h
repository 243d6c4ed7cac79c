/* A tile's lock keeps other CPUs from changing its rows, for a few instructions. It needs this
 * CPU's interrupts masked. The mask may be held already, but neither that nor another tile's lock
 * may be asked for inside. */
#ifndef LULL_SMP_TILE_LOCK_H
#define LULL_SMP_TILE_LOCK_H

#include "../base/shared.h"
#include "../memory/granule.h"

/* Tiles that lie far apart share a lock, so that each lock can have a cache line: CPUs that
 * allocate side by side would otherwise trade one at every object. */
enum {
    TILE_LOCKS = 64
};

#ifdef LULL_SMP

struct tile_lock {
    _Alignas(CACHE_LINE) unsigned locked;
};

extern struct tile_lock *lull_tile_locks; /* in the first bank */
void lull_tile_wait(struct tile_lock *lock);

static inline void tile_lock(granule at)
{
    struct tile_lock *lock = &lull_tile_locks[at / TILE_GRANULES % TILE_LOCKS];
    if (UNLIKELY(__atomic_exchange_n(&lock->locked, 1, __ATOMIC_ACQUIRE)))
        lull_tile_wait(lock);
}

static inline void tile_unlock(granule at)
{
    RELEASE(lull_tile_locks[at / TILE_GRANULES % TILE_LOCKS].locked, 0);
}

static inline void tile_lock_soon(granule at)
{
    claim_line((word)&lull_tile_locks[at / TILE_GRANULES % TILE_LOCKS]);
}

#else

static inline void tile_lock_soon(granule at)
{
    (void)at;
}

static inline void tile_lock(granule at)
{
    (void)at;
}

static inline void tile_unlock(granule at)
{
    (void)at;
}

#endif

/* The tile around `at` and the next. The lower lock comes first, also where the table wraps. */
static inline void tile_lock_pair(granule at)
{
    bool wraps = at / TILE_GRANULES % TILE_LOCKS == TILE_LOCKS - 1;
    tile_lock(wraps ? at + TILE_GRANULES : at);
    tile_lock(wraps ? at : at + TILE_GRANULES);
}

static inline void tile_unlock_pair(granule at)
{
    tile_unlock(at + TILE_GRANULES);
    tile_unlock(at);
}

#endif
