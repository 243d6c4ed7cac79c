/* What a prebuilt library would have. The victim is the only one to use these places, so the
 * atomics need no lock. */
#include "forms.h"

#include <stdbool.h>
#include <stdint.h>

size_t unknown(size_t value)
{
    return value;
}

struct block get_foreign_block(const struct block *block)
{
    return *block;
}

/* The forms' memcpy and memmove. A process's own use registers that the sweep does not save. */
void *slow_move(void *to, const void *from, size_t size);
void *slow_move(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const size_t at = (uintptr_t)to - (uintptr_t)from < size ? size - 1 - i : i;
        ((volatile char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

void *slow_copy(void *to, const void *from, size_t size) __attribute__((alias("slow_move")));

#define LIBRARY_CALL(result, name, ...)                            \
    result library_##name(__VA_ARGS__) __asm__("__atomic_" #name); \
    result library_##name(__VA_ARGS__)

LIBRARY_CALL(void, store, size_t size, volatile char *to, const char *from, int order)
{
    (void)order;
    for (size_t i = 0; i < size; i++)
        to[i] = from[i];
}

/* For CPUs that have no atomic instructions. */
#if UINTPTR_MAX == UINT32_MAX
LIBRARY_CALL(uint32_t, exchange_4, volatile uint32_t *place, uint32_t value, int order)
{
    (void)order;
    const uint32_t old = *place;
    *place = value;
    return old;
}

LIBRARY_CALL(void, store_4, volatile uint32_t *place, uint32_t value, int order)
{
    library_exchange_4(place, value, order);
}

LIBRARY_CALL(bool, compare_exchange_4, volatile uint32_t *place, const uint32_t *old,
             uint32_t value)
{
    return *place == *old && (*place = value);
}

LIBRARY_CALL(uint32_t, fetch_add_4, volatile uint32_t *place, uint32_t value, int order)
{
    return library_exchange_4(place, *place + value, order);
}

LIBRARY_CALL(uint32_t, fetch_or_4, volatile uint32_t *place, uint32_t value, int order)
{
    return library_exchange_4(place, *place | value, order);
}
#endif
