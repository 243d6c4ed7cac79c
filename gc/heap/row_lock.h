/* A row's lock covers its kind and grey bits, for a few instructions. It is this CPU's interrupt
 * mask and, on several CPUs, a spin lock for the row's tile. The mask may be held already, but
 * neither that nor another tile's lock may be taken inside. */
#ifndef LULL_HEAP_ROW_LOCK_H
#define LULL_HEAP_ROW_LOCK_H

#include "../sync/sync.h"
#include "granule.h"

/* Tiles that lie far apart share a lock, so that each lock can have a cache line: CPUs that
 * allocate side by side would otherwise trade one at every object. */
enum {
    TILE_LOCKS = 64
};

#ifdef LULL_SMP

struct tile_lock {
    OWN_CACHE_LINE struct spin_lock spin;
    unsigned releases;
};

extern struct tile_lock *lull_tile_locks; /* in the first bank */

static inline struct tile_lock *lock_of_tile(granule at)
{
    return &lull_tile_locks[at / TILE_GRANULES % TILE_LOCKS];
}

static inline void tile_unlock(granule at)
{
    struct tile_lock *lock = lock_of_tile(at);
    RELEASE(lock->releases, lock->releases + 1);
    spin_unlock(&lock->spin);
}

#define prefetch_tile_lock(at) claim_line((word)lock_of_tile(at))
#define tile_lock(at) (ASSERT_MASKED_LOCALLY(), spin_lock(&lock_of_tile(at)->spin))

/* If it is the same before and after a read without the lock, that met one change at most. */
#define tile_version(at) ACQUIRE(lock_of_tile(at)->releases)

#else

#define prefetch_tile_lock(at) ((void)(at))
#define tile_lock(at) (ASSERT_MASKED_LOCALLY(), (void)(at))
#define tile_unlock(at) ((void)(at))
#define tile_version(at) ((void)(at), 0U)

#endif

static inline word lock_row(granule at)
{
    word saved = mask_local();
    tile_lock(at);
    return saved;
}

static inline void unlock_row(granule at, word saved)
{
    tile_unlock(at);
    unmask_local(saved);
}

/* The tile around `at` and the next, on several CPUs. The lower lock comes first, also where the
 * table wraps. */
static inline void tile_lock_pair(granule at)
{
    bool wraps = at / TILE_GRANULES % TILE_LOCKS == TILE_LOCKS - 1;
    if (SEVERAL_CPUS) {
        tile_lock(wraps ? at + TILE_GRANULES : at);
        tile_lock(wraps ? at : at + TILE_GRANULES);
    }
}

static inline void tile_unlock_pair(granule at)
{
    tile_unlock(at + TILE_GRANULES);
    tile_unlock(at);
}

#endif
