/* Shows AddressSanitizer the objects inside the pool, if the program is linked with it. */
#include <stddef.h>

void __asan_poison_memory_region(const volatile void *start, size_t size) __attribute__((weak));
void __asan_unpoison_memory_region(const volatile void *start, size_t size) __attribute__((weak));
extern int __asan_option_detect_stack_use_after_return __attribute__((weak));

/* That option moves local variables off the stack, to where no scan would find them. */
__attribute__((constructor)) static void keep_locals_on_the_stack(void)
{
    if (&__asan_option_detect_stack_use_after_return)
        __asan_option_detect_stack_use_after_return = 0;
}

void lull_host_forbid(const void *start, size_t size)
{
    if (__asan_poison_memory_region)
        __asan_poison_memory_region(start, size);
}

void lull_host_allow(const void *start, size_t size)
{
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(start, size);
}
