/* The samples in lifetimes.md that describe references. */
#include "manual.h"
#include <lull/keep.h>
#include <lull/store.h>
#include <stdlib.h>

struct file;
struct credentials {
    char *name;
};
struct region {
    struct file *backing;
};
struct ring {
    void **slots;
    size_t capacity;
};

static const struct lull_field credentials_fields[] = {LULL_REF(struct credentials, name)};
static const struct lull_type credentials_type = {
    LULL_LAYOUT(struct credentials, credentials_fields)};
static const struct lull_field region_fields[] = {LULL_REF(struct region, backing)};
static const struct lull_type region_type = {LULL_LAYOUT(struct region, region_fields)};

#include "lifetimes/layouts-1.inc"

#include "lifetimes/layouts-5.inc"

static struct task *volatile last;
static struct ring descriptor_ring;

static void make_a_task(void)
{
    struct task *current = lull_new(&task_type);
#include "lifetimes/layouts-2.inc"
    for (uint16_t count = 0; count < 3; count++) {
        size_t capacity = count + 1U;
        struct file *file = lull_alloc_data(100);
#include "lifetimes/layouts-3.inc"
#include "lifetimes/layouts-4.inc"
    }
    last = task;
}

static void fill_the_ring(void)
{
    descriptor_ring.slots = calloc(1000, sizeof(void *));
#include "lifetimes/root-providers-1.inc"
    while (descriptor_ring.capacity < 1000)
        descriptor_ring.slots[descriptor_ring.capacity++] = lull_alloc_data(1);
}

int main(void)
{
    start_on_fresh_ram();
    play(make_a_task);
    play(fill_the_ring);
    lull_collect();
    CHECK(lull_base(last->parent));
    CHECK_EQ(last->region_count, 3);
    for (size_t i = 0; i < 3; i++)
        CHECK(lull_base(last->regions[i].backing));
    for (size_t i = 0; i < descriptor_ring.capacity; i++)
        CHECK(lull_base(descriptor_ring.slots[i]));
    return 0;
}
