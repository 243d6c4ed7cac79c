/* A lazy switch on x86-64 sets CR0.TS, and leaves a thread's values in the vector registers. */
#include "../../kernel/test.h"

#include <lull.h>

enum {
    CR0_EMULATED = 1 << 2,
    CR0_SWITCHED = 1 << 3,
    CR4_SSE = 1 << 9,
    CR4_XSAVE = 1 << 18,
    XCR0_UP_TO_AVX = 7,
    VECTORS = 16,
    AVX_WORDS = 4
};

#define LOAD_ALL(move, name)                                                                       \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" move " 32 * \\n(%0), %%" name \
    "\\n\n.endr"

static bool with_avx;

static uintptr_t read_cr0(void)
{
    uintptr_t cr0;
    __asm__ volatile("mov %%cr0, %0" : "=r"(cr0));
    return cr0;
}

static void set_in_cr4(uintptr_t bits)
{
    __asm__ volatile("mov %%cr4, %%rax; or %0, %%rax; mov %%rax, %%cr4" : : "r"(bits) : "rax");
}

__attribute__((noinline)) static void hold(unsigned index, uintptr_t hidden)
{
    static volatile uintptr_t values[VECTORS * AVX_WORDS];
    const uintptr_t on = read_cr0() & ~(uintptr_t)(CR0_EMULATED | CR0_SWITCHED);
    values[index] = ~hidden;
    __asm__ volatile("mov %0, %%cr0" : : "r"(on));
    if (with_avx)
        __asm__ volatile(LOAD_ALL("vmovdqu", "ymm") : : "r"(values) : "memory");
    else
        __asm__ volatile(LOAD_ALL("movups", "xmm") : : "r"(values) : "memory");
    __asm__ volatile("mov %0, %%cr0" : : "r"(on | CR0_SWITCHED));
    values[index] = 0;
}

static void *new_object(void)
{
    return lull_alloc_data(1);
}

static bool alone_keeps_an_object(unsigned index)
{
    const uintptr_t hidden = make_hidden(new_object);
    hold(index, hidden);
    wipe_dead_stack();
    lull_collect();
    CHECK(is_allocated(hidden));
    CHECK(read_cr0() & CR0_SWITCHED);
    hold(index, hide(NULL));
    wipe_dead_stack();
    lull_collect();
    return !is_allocated(hidden);
}

TEST(each_word_of_a_lazily_switched_vector_keeps_an_object)
{
    set_in_cr4(CR4_SSE);
    for (unsigned index = 0; index < VECTORS * AVX_WORDS; index++)
        CHECK(index % AVX_WORDS >= 2 || holds_at_some_address(alone_keeps_an_object, index));

    set_in_cr4(CR4_XSAVE);
    __asm__ volatile("xsetbv" : : "a"(XCR0_UP_TO_AVX), "c"(0), "d"(0));
    with_avx = true;
    for (unsigned index = 0; index < VECTORS * AVX_WORDS; index++)
        CHECK(holds_at_some_address(alone_keeps_an_object, index));
}
