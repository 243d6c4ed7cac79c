/* A process has no linker script to doubt, and the kernel guards its stacks. */
#include <lull/internal/start.h>

size_t lull_port_guard_pool(void *base, size_t size)
{
    (void)base;
    return size;
}

size_t lull_port_guard_bank(void *base, size_t size)
{
    (void)base;
    return size;
}

void lull_port_check_guard(void)
{
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
void lull_port_find_roots(uintptr_t libc_heap[2])
{
    (void)libc_heap;
}

const char *lull_port_missed_section(bool (*is_known)(uintptr_t address))
{
    (void)is_known;
    return NULL;
}
