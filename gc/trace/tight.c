/* Objects with no spare byte, which a context may hold by a pointer just past their end. */
#include "roots.h"

void lull_make_tight(unsigned shift)
{
    if (!lull_pool.tight_shift)
        lull_pool.tight_shift = (uint8_t)shift;
}

/* A piece is at most half of the mark stack. */
void lull_push_tight_borders(const word *found)
{
    struct marker *marker = &lull_marker;
    for (const word *top = marker->top; found != top; found++) {
        if (is_tight_border(*found))
            *marker->top++ = *found - 1;
    }
}
