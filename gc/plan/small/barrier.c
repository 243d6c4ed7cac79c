/* How a handler tells of a pointer that it has moved. Nothing is shaded: either call turns the
 * barrier off, which invalidates an unmasked marking, and that is then done again under the mask.
 */
#include "heap.h"
#include <lull/thread.h>

void lull_barrier(const volatile void *slot, const volatile void *value)
{
    (void)slot;
    (void)value;
    lull_barrier_on = false;
}

void lull_handler_ran(void)
{
    lull_barrier_on = false;
}
