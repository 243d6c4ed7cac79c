/* Turns strict mode on beside a program that knows nothing of it. */
#include <lull/control.h>
#include <stdlib.h>

#ifdef __linux__
#include <gc.h>
#endif

__attribute__((constructor)) static void turn_strict(void)
{
#ifdef __linux__
    GC_INIT();
#endif
    if (lull_turn_strict() != LULL_OK)
        abort();
}
