/* What several CPUs change about cutting objects from a buffer. On one, every buffer is shorter
 * than a tile, so that neither it nor its objects need notes. */
#ifndef LULL_SMP_BUFFERS_H
#define LULL_SMP_BUFFERS_H

#include "../memory/chunk.h"
#include "tuning.h"
#include <lull/inline.h>

/* How a typed object is born if this CPU runs no slice until it is furnished. Another CPU's marker
 * could still see it, so there it has to start as data. */
#define UNSEEN_TYPED (SEVERAL_CPUS ? DATA : TYPED)

/* A chunk that needs notes is never cut from a buffer. */
static inline bool may_be_bumped(size_t granules)
{
    return !SEVERAL_CPUS || granules < TILE_GRANULES;
}

/* chunk_note for a buffer that is filled or given back. */
static inline void note_buffer(const struct bank *bank, granule start, size_t room)
{
    if (SEVERAL_CPUS && room)
        chunk_note(bank, start, start + room);
}

/* Starts to take what the next tile's objects will write from the CPU that swept it. */
static inline void claim_ahead(const struct lull_buffer *buffer, size_t room)
{
    if (SEVERAL_CPUS && room > TILE_GRANULES) {
        granule to_come = buffer->start + room - TILE_GRANULES;
        claim_line((word)address_of(to_come));
        claim_line((word)row_of(buffer->bank, to_come));
        tile_lock_soon(to_come);
    }
}

#endif
