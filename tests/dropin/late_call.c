/* The compiler turns this printf into puts after the linker has chosen what to keep, and newlib's
 * puts wants more of the malloc family. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    void *volatile block = malloc(100);
    printf("1..1\nok 1 a call that the compiler adds finds what it needs\n");
    const int failed = !block;
    free(block);
    return failed;
}
