/* The barrier as the plugin inserts it. A handler that may have stored a pointer tells of that. */
#include <lull.h>
#include <lull/plugin.h>

void lull_stored(const volatile void *slot, uintptr_t value)
{
    lull_barrier(slot, (const void *)value);
}

void lull_stored_word(const volatile void *slot, uintptr_t value)
{
    lull_stored(slot, value);
}

void lull_stored_piece(const volatile void *to, const volatile void *source)
{
    lull_barrier(to, source);
}

void lull_stored_pair(const volatile void *slot, uintptr_t first, uintptr_t second)
{
    lull_stored(slot, first | second);
}

void lull_stored_words(const volatile void *slot, const void *copy, size_t size)
{
    lull_stored_bytes(slot, size, copy);
}

void lull_stored_bytes(const volatile void *to, size_t size, const volatile void *source)
{
    (void)size;
    lull_barrier(to, source);
}

void lull_stored_volatile(const volatile void *to, size_t size, const volatile void *source)
{
    lull_stored_bytes(to, size, source);
}
