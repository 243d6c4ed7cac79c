/* The samples in lifetimes.md about objects that die. */
#include "manual.h"

enum {
    MANY = 100 /* a stale register may keep one or two */
};

struct file {
    int descriptor;
};
struct bus {
    size_t users;
};
struct device {
    struct bus *bus;
};
struct parent;

static const struct lull_field device_fields[] = {LULL_REF(struct device, bus)};
static struct bus *bus;
static size_t released;

static void release_descriptor(int descriptor)
{
    released += descriptor == 7;
}

#include "lifetimes/finalizers-1.inc"

#include "lifetimes/finalizers-2.inc"

#include "lifetimes/pre-finalizers-1.inc"

#include "lifetimes/weak-fields-and-handles-1.inc"

#include "lifetimes/weak-fields-and-handles-2.inc"

static const struct lull_field child_fields[] = {LULL_WEAK(struct child, parent)};
static const struct lull_type child_type = {LULL_LAYOUT(struct child, child_fields)};

static void drop_files_and_devices(void)
{
    bus = lull_alloc_data(sizeof *bus);
    for (bus->users = 0; bus->users < MANY; bus->users++) {
        ((struct file *)lull_new(&file_type))->descriptor = 7;
        LULL_STORE(((struct device *)lull_new(&device_type))->bus, bus);
    }
}

static void weak_references(void)
{
    struct child *child = lull_new(&child_type);
    void *object = lull_alloc(1);
    struct parent *parent = object;
#include "lifetimes/weak-fields-and-handles-3.inc"
#include "lifetimes/weak-fields-and-handles-4.inc"
    CHECK(parent == object && again == object);

    void *label = child;
#include "lifetimes/weak-tables-1.inc"
    CHECK_EQ(label, child);
}

int main(void)
{
    start_on_fresh_ram();
    play(drop_files_and_devices);
    lull_collect();
    CHECK_LT(bus->users, MANY / 10);
    CHECK_EQ(released, 0);
#include "lifetimes/finalizers-3.inc"
    CHECK_LT(MANY - MANY / 10, released);
    weak_references();
    CHECK_ERROR(LULL_OK);
    return 0;
}
