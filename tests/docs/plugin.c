/* The samples of plugin.md. */
#include "manual.h"

#include "plugin/exempting-code-1.inc"

#include "plugin/exempting-code-2.inc"

#ifdef __x86_64__
#include "plugin/inline-assembly-1.inc"
#endif

int main(void)
{
    start_on_fresh_ram();
    void **holder = lull_alloc(sizeof *holder);
    const uintptr_t from = (uintptr_t)holder;
    uintptr_t to = 0;
    copy_data(&to, &from, 1);
    CHECK(to == from);
#ifdef __x86_64__
    publish(holder, holder);
    CHECK(*holder == holder);
#endif
    return 0;
}
