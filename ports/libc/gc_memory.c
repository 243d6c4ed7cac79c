/* Where the Boehm layer gets RAM. Outside a Linux process there is nobody to ask. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include <stddef.h>

void *lull_gc_map(size_t size);
void lull_gc_unmap(void *memory, size_t size);

#if defined(__linux__) && __STDC_HOSTED__
#include <sys/mman.h>

void *lull_gc_map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void lull_gc_unmap(void *memory, size_t size)
{
    munmap(memory, size);
}
#else
void *lull_gc_map(size_t size)
{
    (void)size;
    return NULL;
}

void lull_gc_unmap(void *memory, size_t size)
{
    (void)memory;
    (void)size;
}
#endif
