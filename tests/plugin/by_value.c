/* Whole structs on their way to and from code without the barrier. It is C and C++ alike. */
#include "vendor.h"

#include <lull.h>
#include <lull/control.h>
#include <stdlib.h>
#ifdef __cplusplus
#include <new>
#else
#include <lull/regions.h>
#endif

static char ram[8 << 20];

__attribute__((noinline)) static struct parcel *boxed(void)
{
    struct parcel *box = (struct parcel *)malloc(sizeof *box);
    if (!box)
        return NULL;
#ifdef __cplusplus
    return new (box) parcel(vendor_pop());
#else
    struct parcel result = vendor_pop();
    *box = result;
    return box;
#endif
}

static bool result_survives(void)
{
    vendor_fill();
    wipe_stack();
    while (lull_current_phase() != LULL_MARKING)
        lull_alloc_data(64);
    static struct parcel *box;
    box = boxed();
    return lull_base(box->words[0]) != NULL;
}

#ifndef __cplusplus
struct large {
    struct large *fields[100];
};
static const struct lull_field fields[] = {LULL_REF(struct large, fields[0])};
static const struct lull_type large_type = {LULL_LAYOUT(struct large, fields), LULL_MOVABLE};

__attribute__((noinline)) static struct large *make_pair(void)
{
    struct large *holder = lull_new(&large_type);
    for (int i = 0; i < 3; i++)
        lull_new(&large_type);
    holder->fields[0] = lull_new(&large_type);
    return holder;
}

__attribute__((noinline)) static bool copy_is_whole(struct large *holder)
{
    static volatile int first;
    interrupts_memcpy = true;
    __asm__ volatile("" : : : "memory");
    struct large local = *holder;
    __asm__ volatile("" : : : "memory");
    return local.fields[first] == holder->fields[0];
}

static bool local_copy_is_whole(void)
{
    if (lull_regions_start(&(struct lull_region_config){.stress = 1}))
        return false;
    struct large *holder = make_pair();
    wipe_stack();
    return copy_is_whole(holder);
}
#endif

/* With an argument, it tries the copy. */
int main(int count, char **arguments)
{
    static struct lull_config config;
    (void)arguments;
    config.strict = count == 1;
    if (lull_init(ram, sizeof ram, &config))
        return 2;
#ifndef __cplusplus
    if (count > 1)
        return !local_copy_is_whole();
#endif
    return !result_survives();
}
