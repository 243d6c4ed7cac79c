/* To read a device's register back could change it. Memory that Lull knows to be RAM is enough. */
#include "../sync/sync.h"
#include "inserted.h"
#include "stack.h"

static void clear_if_inside(const void *start, size_t size, void *address)
{
    if (*(word *)address - (word)start < size)
        *(word *)address = 0;
}

static bool is_static(word address)
{
    lull_port_statics(clear_if_inside, &address);
    return !address;
}

void lull_stored_volatile(const volatile void *to, size_t size, const volatile void *source)
{
    const volatile void *volatile in_sight = source;
    if (lull_bank_of(granule_of((word)to)) || on_stack_of(current_mutator(), (const void *)to) ||
        is_static((word)to))
        lull_stored_bytes(to, size, in_sight);
}
