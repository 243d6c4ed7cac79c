/* Cycles from idle over every awkward shape, with bursts of mixed work between and during them. */
#include "probe.h"
#include "shapes.h"

#include <command.h>
#include <memory.h>
#include <report.h>
#include <thread.h>

enum {
    SLOTS = 1024,
    STEPS_PER_BURST = 4 * SLOTS,
    BURSTS_IN_A_CYCLE = 3,
    HUGE_PER_CYCLE = 4,
    MOST_SMALL_ORDER = 11
};

struct scene {
    size_t length; /* of each list and array */
    struct cell *lists[2];
    struct cell **arrays[2];
    void **slots;
};

static void *any_object(size_t size)
{
    switch (random_below(4)) {
    case 0:
        return lull_alloc(size);
    case 1:
        return lull_alloc_data(size);
    case 2:
        return lull_new_array(&lull_ref_type, size / sizeof(void *) + 1);
    default:
        return lull_new_array(&cell_type, size / CELL_BYTES + 1);
    }
}

static void swap_neighbours(struct cell **array, size_t length)
{
    struct cell **pair = &array[random_below(length / 2) * 2]; /* which share a label */
    struct cell *first = pair[0];
    LULL_STORE(pair[0], pair[1]);
    LULL_STORE(pair[1], first);
}

static void burst(const struct scene *scene, size_t steps)
{
    while (steps--) {
        void **slot = &scene->slots[random_below(SLOTS)];
        void *old = *slot;
        const size_t size = random_below((size_t)2 << random_below(MOST_SMALL_ORDER));
        LULL_STORE(*slot, must_exist(any_object(size), "an object"));
        if (!random_below(4))
            lull_free(old);
        swap_neighbours(scene->arrays[steps % 2], scene->length);
    }
}

/* One is freed by hand, and the others are left for the sweep. */
static void drop_huge_objects(size_t size)
{
    lull_free(must_exist(any_object(size), "a huge object"));
    for (unsigned i = 1; i < HUGE_PER_CYCLE; i++)
        must_exist(lull_alloc_data(size), "a huge object");
}

static void one_cycle(const struct scene *scene, size_t heap)
{
    const size_t cycles = stats_now().counters.cycles;
    drop_huge_objects(heap / 32);
    list_create(scene->length / 4, false);
    burst(scene, STEPS_PER_BURST);
    lull_request_cycle();
    for (unsigned i = 0; i < BURSTS_IN_A_CYCLE; i++) {
        thread_sleep(2 + random_below(8));
        burst(scene, STEPS_PER_BURST / 16);
    }
    wait_for_halt();
    CHECK(stats_now().counters.cycles > cycles);
}

static void pauses(struct text arguments)
{
    const struct run run = run_from(arguments);
    const size_t heap = stats_now().total;
    struct scene scene = {.length = heap / 32 / CELL_BYTES};
    clock_start();
    holds_start();
    masks_start();
    handler_start();

    for (unsigned plain = 0; plain < 2; plain++) {
        scene.lists[plain] = list_create(scene.length, plain);
        scene.arrays[plain] = array_create(scene.length, plain);
    }
    scene.slots = must_exist(lull_new_array(&lull_ref_type, SLOTS), "the slots");
    stacks_create(heap / 256, run.strict);
    for (size_t cycle = 0; cycle < run.cycles; cycle++)
        one_cycle(&scene, heap);

    for (unsigned plain = 0; plain < 2; plain++) {
        CHECK(list_is_intact(scene.lists[plain], scene.length));
        CHECK(array_is_intact(scene.arrays[plain], scene.length));
    }
    CHECK(stacks_are_intact());
    handler_report();
    holds_report();
    masks_report();
    figure("forced", stats_now().counters.forced_rounds);
}
COMMAND("pauses", "strict|plain CYCLES: the longest mask, slice and call in a handler", pauses);
