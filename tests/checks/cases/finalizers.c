/* Strict finalizers. Each message is expected at its line, and no other. */
#include <lull/finalize.h>
#include <lull/keep.h>
#include <lull/weak.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct bus {
    int users;
    int (*reset)(void);
};
struct place {
    struct bus *bus;
    volatile int *registers;
};
struct device {
    int number;
    struct bus *bus, *spares[2];
    char *name, *pinned;
    const char *literal;
    struct place place;
    LULL_WEAK_PTR(struct bus) last;
    uintptr_t tagged;
    LULL_UNCHECKED struct bus *permanent;
    struct bus *rooted;
};
static const struct lull_field fields[] = {
    LULL_REF(struct device, bus),       LULL_REFS(struct device, spares),
    LULL_REF(struct device, name),      LULL_REF(struct device, pinned),
    LULL_REF(struct device, place.bus), LULL_WEAK(struct device, last),
    LULL_REF(struct device, permanent), LULL_TAGGED(struct device, tagged, 1, 1),
    LULL_REF(struct device, rooted)};

#define FINALIZER(name, ...)                                                                \
    static void name(void *object);                                                         \
    const struct lull_type name##_type = {LULL_LAYOUT(struct device, fields), __VA_ARGS__}; \
    static void name(void *object)
#define STRICT(name) FINALIZER(name, LULL_FINALIZER(name), LULL_STRICT_FINALIZERS)

void unseen(const void *);
void find_bus(struct bus **);
struct bus main_bus;

STRICT(directly)
{
    struct device *it = object;
    it->bus->users--;                 // expected-error {{finalizer follows 'bus'}}
    it->bus->users = 0;               // expected-error {{'bus'}}
    it->number = it->bus->reset();    // expected-error {{'bus'}}
    main_bus = *it->spares[1];        // expected-error {{'spares'}}
    it->number = it->name[0];         // expected-error {{'name'}}
    it->place.bus->users++;           // expected-error {{'bus'}}
    LULL_WEAK_GET(it->last)->users++; // expected-error {{'last'}}
    *(int *)(it->tagged & ~1U) = 0;   // expected-error {{'tagged'}}
    puts(it->name);                   // expected-error {{'name'}}
    printf("%s", it->name);           // expected-error {{'name'}}
    lull_free(it->bus);               // expected-error {{'bus'}}
    unseen(it->bus);                  // expected-warning {{passes on 'bus'}}

    __atomic_fetch_sub(&it->bus->users, 1, __ATOMIC_RELAXED); // expected-error {{'bus'}}
    __atomic_load_n(&it->bus, __ATOMIC_RELAXED)->users = 0;   // expected-error {{'bus'}}
}

STRICT(through_variables)
{
    struct device copy = *(struct device *)object;
    int *users = &copy.bus->users;
    *users = 0; // expected-error {{'bus'}}

    struct bus *bus = &main_bus, **slot = copy.spares;
    for (int i = 0; i < 2; i++) {
        bus->users++; // expected-error {{'spares'}}
        bus = *slot++;
    }
    bus = copy.number ? &main_bus : copy.bus;
    bus->users++; // expected-error {{'bus'}}
}

static void leave(struct bus *bus, int depth)
{
    if (depth)
        leave(bus, depth - 1);
    else
        bus->users--; // expected-error {{'bus'}}
}

static struct bus *spare_of(struct device *device);

static void detach(struct device *device)
{
    leave(device->bus, 2);
    spare_of(device)->users--; // expected-error {{'spares'}}
}

STRICT(through_helpers)
{
    detach(object);
}

static struct bus *spare_of(struct device *device)
{
    return device->spares[0];
}

/* In a derived layout, a pointer counts if it is seen to lead into the heap. */
struct socket {
    struct device *device;
    char *buffer;
    LULL_TRACED void *marked;
    FILE *log;
    char *from_malloc;
};

static void close_socket(void *object)
{
    struct socket *it = object;
    it->device->number = 0;  // expected-error {{'device'}}
    it->buffer[0] = 0;       // expected-error {{'buffer'}}
    *(char *)it->marked = 0; // expected-error {{'marked'}}
    fputs(it->from_malloc, it->log);
    free(it->from_malloc);
}

const struct lull_type socket_type = {LULL_DERIVED(struct socket), LULL_FINALIZER(close_socket),
                                      LULL_STRICT_FINALIZERS};

void set_up(struct socket *socket, struct device *device, struct bus *bus)
{
    char *buffer = lull_alloc_data(10);
    LULL_STORE(socket->buffer, buffer);
    socket->from_malloc = malloc(10);
    lull_root(bus);
    LULL_STORE(device->rooted, bus);
}

/* All that follows is correct. */

static void count(struct bus *bus)
{
    bus->users++;
}

LULL_UNCHECKED static void trusted(struct device *device)
{
    device->bus->users++;
}

STRICT(correct)
{
    struct device *it = object;
    if (it->bus && it->bus != it->spares[0] && LULL_WEAK_GET(it->last))
        printf("%p %s %d", (void *)it->bus, it->literal, (int)sizeof *it->bus);
    *it->place.registers = it->literal[it->tagged & 1];
    it->permanent->users--;
    it->rooted->users--;
    memset(it->pinned, 0, 8);
    lull_unpin(it->pinned);
    count(&main_bus);
    trusted(it);
    unseen(it);

    struct bus *bus = it->bus;
    bus = &main_bus;
    bus->users++;
    if (it->number) {
        bus = it->bus;
        return;
    }
    bus->users++;
    bus = it->bus;
    find_bus(&bus);
    bus->users++;
    LULL_STORE(it->bus, NULL);
}

FINALIZER(lenient, LULL_FINALIZER(lenient))
{
    ((struct device *)object)->bus->users--;
}

FINALIZER(early, LULL_PREFINALIZER(early), LULL_STRICT_FINALIZERS)
{
    ((struct device *)object)->bus->users--;
}
