/* For the test kernel: a thread-local block that only the thread pointer knows. */
#include "../kernel/test.h"

#if defined(__aarch64__) || defined(__arm__)
#define BIAS (2 * sizeof(void *)) /* picolibc leaves the control block before its allocation */
#else
#define BIAS 0
#endif

/* Takes the complement, and so leaves the address in no other register. */
static void set_thread_pointer(uintptr_t hidden)
{
#if defined(__riscv)
    __asm__ volatile("not tp, %0" : : "r"(hidden));
#elif defined(__aarch64__)
    __asm__ volatile("mvn x9, %0\n msr tpidr_el0, x9\n mov x9, #0" : : "r"(hidden) : "x9");
#elif defined(__arm__)
    __asm__ volatile("mvn ip, %0\n mcr p15, 0, ip, c13, c0, 3\n mov ip, #0" : : "r"(hidden) : "ip");
#else
    __asm__ volatile("mov %0, %%rax\n not %%rax\n mov %%rax, %%rdx\n shr $32, %%rdx\n wrmsr\n"
                     "xor %%eax, %%eax"
                     :
                     : "r"(hidden), "c"(0xC0000100)
                     : "rax", "rdx");
#endif
}

static void *new_block(void)
{
    return lull_alloc(64);
}

static bool survives(uintptr_t hidden)
{
    wipe_dead_stack();
    lull_collect();
    return is_allocated(hidden);
}

static bool alone_keeps_block(unsigned unused)
{
    (void)unused;
    const uintptr_t hidden = make_hidden(new_block);
    set_thread_pointer(hidden + BIAS);
    const bool kept = survives(hidden);
    set_thread_pointer(~(uintptr_t)0);
    if (!kept)
        fail("the block was reclaimed");
    return !kept || !survives(hidden);
}

TEST(the_thread_pointer_keeps_its_block)
{
    if (!holds_at_some_address(alone_keeps_block, 0))
        fail("something else kept the block");
}
