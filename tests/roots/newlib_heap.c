/* newlib's semihosting has a _sbrk that gives nothing above the stack. */
#include <stddef.h>

extern char end[];
void *move_break(ptrdiff_t more) __asm__("_sbrk");

void *move_break(ptrdiff_t more)
{
    static char *top = end;
    top += more;
    return top - more;
}
