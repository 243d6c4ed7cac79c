/* Counted roots, pins and groups. Only a device, whose memory Lull never reads, knows the objects.
 */
#include "../model.h"
#include <lull/keep.h>

enum {
    SLOTS = 24
};

/* Each slot is always used in the same way. */
enum way {
    ROOTED,
    PINNED,
    GROUPED,
    WAYS
};

static void *device_memory[SLOTS];
static struct shadow *device; /* NULL in programs that do without */
static struct lull_group *group;

static lull_status count(size_t slot, bool up, const void *object)
{
    if (slot % WAYS == GROUPED)
        return (up ? lull_root_in : lull_unroot_in)(group, object);
    if (slot % WAYS == PINNED)
        return (up ? lull_pin : lull_unpin)(object);
    return (up ? lull_root : lull_unroot)(object);
}

static void hand_over(size_t slot)
{
    struct place source = pick_place();
    struct shadow *object = target_of(source);
    if (!object)
        return;
    hold(object);
    store(source, NULL);
    lull_status status;
    INTERRUPTIBLY(status = count(slot, true, object->address + choose(shadow_reach(object) + 1)));
    if (status == LULL_OK)
        store((struct place){device, slot}, object);
    else
        check_refusal(status);
    let_go();
}

static void take_back(size_t slot)
{
    struct shadow *object = device->targets[slot];
    void *address = object->address;
    CHECK(lull_is_rooted(address) && (slot % WAYS != PINNED || lull_is_pinned(address)));
    lull_free(address);
    CHECK_ERROR(object->permanent ? LULL_PERMANENT : LULL_ROOTED);
    if (!model.finishing)
        store(pick_place(), object);
    store((struct place){device, slot}, NULL);
    CHECK_OK(count(slot, false, address));
}

OPERATION(root_or_unroot, IN_THREAD, 15)
{
    size_t slot = choose(SLOTS);
    if (!device || (slot % WAYS == GROUPED && !group))
        return;
    if (device->targets[slot])
        take_back(slot);
    else
        hand_over(slot);
}

static void release_group(void)
{
    for (size_t slot = GROUPED; slot < SLOTS; slot += WAYS)
        store((struct place){device, slot}, NULL);
    INTERRUPTIBLY(lull_group_release(group));
    group = NULL;
}

OPERATION(create_or_release_a_group, IN_THREAD, 1)
{
    if (!device)
        return;
    if (group) {
        release_group();
        return;
    }
    INTERRUPTIBLY(group = lull_group_create());
    if (!group)
        check_failure(SIZE_MAX, SIZE_MAX);
}

static void start(void)
{
    memset(device_memory, 0, sizeof device_memory);
    device =
        !model.bare && one_in(2) ? shadow_add(device_memory, sizeof device_memory, CONTEXT) : NULL;
}

static void finish(void)
{
    if (!device)
        return;
    release_group();
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (device->targets[slot])
            take_back(slot);
    }
    shadow_forget(device);
}

FEATURE(.start = start, .finish = finish)
