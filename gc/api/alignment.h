/* What follows from a request's alignment. Anywhere. */
#ifndef LULL_API_ALIGNMENT_H
#define LULL_API_ALIGNMENT_H

#include "../heap/pool.h"

/* Objects do not record theirs. So each that is asked for is noted, and an object is taken to need
 * the greatest of those that it has. Both are in granules. */
void lull_note_alignment(size_t alignment);
size_t lull_alignment_of(granule start);

/* Whether an object of so many bytes is whole pages on a page's border. Then it is *tight*: it
 * takes no more, and only a stack or a register keeps it by a pointer just past its end. */
bool lull_goes_tight(const struct request *request, size_t bytes);

#endif
