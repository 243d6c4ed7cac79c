/* Gives newlib's own malloc the RAM that Lull would have had. */
#include <stddef.h>

extern char __heap_start[];
extern char __heap_end[];
void *_sbrk(ptrdiff_t more);

void *_sbrk(ptrdiff_t more)
{
    static char *top = __heap_start;
    if (more > __heap_end - top)
        return (void *)-1;
    top += more;
    return top - more;
}
