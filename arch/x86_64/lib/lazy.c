/* What a lazy switch leaves in the vector registers, while CR0.TS is set. For i386 too. */
#include <lull/cpu.h>

#ifdef LULL_CPU_SWITCHES_LAZILY

enum {
    CR0_EMULATED = 1 << 2,
    CR0_SWITCHED = 1 << 3,
    CR4_SSE = 1 << 9,
    CR4_XSAVE = 1 << 18,
    XCR0_AVX = 1 << 2,
    XCR0_AVX_512 = 1 << 7,
    VECTOR_WORDS = 64 / sizeof(uintptr_t)
};

#define READ_CONTROL(name)                                     \
    __extension__({                                            \
        uintptr_t value_;                                      \
        __asm__ volatile("mov %%" name ", %0" : "=r"(value_)); \
        value_;                                                \
    })

#ifdef __x86_64__
#define LOW_VECTORS "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
#define ALL_VECTORS LOW_VECTORS ", 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31"
#define MOST_VECTORS 32
#else
#define LOW_VECTORS "0, 1, 2, 3, 4, 5, 6, 7"
#define ALL_VECTORS LOW_VECTORS
#define MOST_VECTORS 8
#endif

/* Stores register `number`, if it is among `numbers`. */
#define STORE_VECTOR(move, numbers, number, words)                                             \
    __asm__ volatile(".irp n, " numbers "\ncmp $\\n, %1\njne 1f\n" move "\\n, (%0)\n1:\n.endr" \
                     :                                                                         \
                     : "r"(words), "r"(number)                                                 \
                     : "cc", "memory")

/* One at a time, since all of AVX-512's would take 2 KiB of stack. Masked, so that the kernel never
 * sees the unit on. */
static void store_vector(unsigned number, volatile uintptr_t words[VECTOR_WORDS])
{
    uint32_t state = 0;
    if (READ_CONTROL("cr4") & CR4_XSAVE)
        __asm__ volatile("xgetbv" : "=a"(state) : "c"(0) : "edx");
    uintptr_t saved = lull_default_mask();
    uintptr_t control = READ_CONTROL("cr0");
    __asm__ volatile("clts");
    if (state & XCR0_AVX_512)
        STORE_VECTOR("vmovdqu64 %%zmm", ALL_VECTORS, number, words);
    else if (state & XCR0_AVX)
        STORE_VECTOR("vmovdqu %%ymm", LOW_VECTORS, number, words);
    else
        STORE_VECTOR("movups %%xmm", LOW_VECTORS, number, words);
    __asm__ volatile("mov %0, %%cr0" : : "r"(control) : "memory");
    if (saved)
        __asm__ volatile("sti" : : : "memory");
}

size_t lull_cpu_visit_lazy(void (*visit)(void *arg, uintptr_t value), void *arg)
{
    uint16_t segment;
    __asm__("mov %%cs, %0" : "=r"(segment));
    if (segment & 3 || (READ_CONTROL("cr0") & (CR0_EMULATED | CR0_SWITCHED)) != CR0_SWITCHED ||
        !(READ_CONTROL("cr4") & CR4_SSE))
        return 0;

    volatile uintptr_t words[VECTOR_WORDS];
    for (unsigned i = 0; i < VECTOR_WORDS; i++)
        words[i] = 0;
    for (unsigned number = 0; number < MOST_VECTORS; number++) {
        store_vector(number, words);
        for (unsigned i = 0; i < VECTOR_WORDS; i++) {
            uintptr_t value = words[i];
            words[i] = 0; /* stale words would keep garbage alive */
            if (value)
                visit(arg, value);
        }
    }
    return (size_t)MOST_VECTORS * VECTOR_WORDS;
}

#endif
