/* Unchanged code, which includes nothing of Lull's. Left to itself, GCC at -Os keeps only an
 * address far before `samples` while the loop runs. What is weak is as if in another file. */
#include <stddef.h>
#include <stdio.h>

void *GC_malloc_atomic(size_t size);
void GC_gcollect(void);

struct sample {
    short value, low, high;
};

__attribute__((weak)) struct sample *take_samples(long count, short value);
__attribute__((weak)) void scrub(void);
__attribute__((weak)) void churn(long count);
__attribute__((weak)) long add_up(long first, long count);

struct sample *take_samples(long count, short value)
{
    struct sample *samples = GC_malloc_atomic(count * sizeof *samples);
    for (long i = 0; i < count; i++)
        samples[i].value = value;
    return samples;
}

/* Overwrites old copies on the stack, and then whatever a collection frees. */
void scrub(void)
{
    volatile long words[512];
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = 0;
}

void churn(long count)
{
    GC_gcollect();
    for (int i = 0; i < 100; i++)
        take_samples(count, 0);
}

long add_up(long first, long count)
{
    const struct sample *samples = take_samples(count, 1);
    long sum = 0;
    for (int id = (int)first; id < first + count; id++) {
        scrub();
        churn(count);
        sum += samples[id - first].value;
    }
    return sum;
}

int main(void)
{
    const long sum = add_up(1000, 20);
    printf("%ld of 20 samples are whole\n", sum);
    return sum != 20;
}
