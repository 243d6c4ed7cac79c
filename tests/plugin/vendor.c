#include "vendor.h"

#include <lull.h>
#include <lull/control.h>
#include <lull/regions.h>

void *memcpy(void *to, const void *from, size_t size);

static void **list;
static uintptr_t hidden_end;
bool interrupts_memcpy;

void *allocate(size_t size) __asm__("__wrap_malloc");
void *allocate(size_t size)
{
    return lull_alloc(size);
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((volatile char *)to)[i] = ((const char *)from)[i];
        if (interrupts_memcpy && i == 1) {
            interrupts_memcpy = false;
            lull_collect_young();
        }
    }
    return to;
}

__attribute__((noinline)) void wipe_stack(void)
{
    volatile char below[8192];
    for (size_t i = 0; i < sizeof below; i++)
        below[i] = 0;
}

void vendor_fill(void)
{
    for (int i = 0; i < 20000; i++) {
        void **node = lull_alloc(2 * sizeof *node);
        node[0] = list;
        list = node;
        if (!i) {
            node[1] = lull_alloc(200);
            hidden_end = ~(uintptr_t)node;
        }
    }
}

__attribute__((noinline)) static void take(void **to)
{
    void **end = (void **)~hidden_end;
    *to = end[1];
    end[1] = NULL;
}

/* By the ABI's own terms, so that no compiler can give it a temporary. */
struct parcel *pop_into(struct parcel *result) __asm__("vendor_pop");
struct parcel *pop_into(struct parcel *result)
{
    take(result->words);
    wipe_stack();
    while (lull_current_phase() != LULL_RESTING)
        lull_step();
    return result;
}
