/* The operations that regions add or change, and what may happen in the middle of them. */
#include "stage.h"

#include "../peek.h"

#include <lull/keep.h>
#include <lull/stats.h>
#include <lull/store.h>
#include <lull/weak.h>

#define EACH_PHASE (IN(RESTING) | IN(FIRST_ROUND) | IN(HALF_SWEPT))

/* Afterwards the caller's registers hold the only pointer to it. */
static struct cell *take_present(void)
{
    struct cell *present = scene.guarded.token;
    store(&scene.guarded.token, NULL);
    return present;
}

static void store_into_fixed(void)
{
    store(&holder(OLD_FIXED)->slot[1], take_present());
}

static void store_into_movable(void)
{
    store(&holder(OLD_MOVABLE)->slot[1], take_present());
}

static void store_old_into_pool(void)
{
    struct cell *old = holder(OLD_MOVABLE);
    store(&scene.guarded.place[OLD_MOVABLE], NULL);
    store(&holder(HUMONGOUS)[1].slot[1], old);
}

static void store_without_card(void)
{
    holder(HUMONGOUS)[1].slot[1] = take_present();
}

static void publish(void *object)
{
    struct cell *product = cast_as(PRODUCT, object);
    if (product)
        store(&product->slot[1], take_present());
    store(&scene.guarded.result, product);
}

static void new_movable(void)
{
    publish(lull_new(&movable_cell_type));
}

static void new_array(void)
{
    publish(lull_new_array(&movable_cell_type, 20));
}

static void empty_buffers(void)
{
    set_stress(false);
}

static void grow_into_pool(void)
{
    struct cell *grown = lull_realloc(take_present(), HUMONGOUS_CELLS * sizeof *grown);
    expect(grown, "realloc failed");
    store(&scene.guarded.result, grown);
}

static void copy_into_pool(void)
{
    struct cell *present = scene.guarded.token;
    lull_copy((void *)holder(HUMONGOUS)[1].slot, (void *)present->slot, sizeof present->slot);
    store(&present->slot[2], NULL);
}

/* Only an exact reference is left to its target, so that nothing but the call keeps it in place. */
static void pin_child(void)
{
    succeeds(lull_pin(scene.guarded.token->slot[2]));
}

static void check_pinned(void)
{
    expect(lull_is_pinned(scene.guarded.token->slot[2]), "a pin has missed its object");
}

static struct lull_weak *weak;

static void make_handle(void)
{
    weak = lull_weak_create(scene.guarded.token->slot[2]);
    store(&scene.guarded.result, lull_weak_get(weak));
}

static void check_handle(void)
{
    expect(lull_weak_get(weak) == scene.guarded.token->slot[2], "a weak handle has gone astray");
}

static void collect_young(void)
{
    succeeds(lull_collect_young());
}

static void stress_with_dirty_cards(void)
{
    set_stress(true);
    for (size_t i = 0; i < HUMONGOUS_CELLS / 2; i += 4)
        store(&holder(HUMONGOUS)[i].slot[1], holder(OLD_MOVABLE));
}

/* Takes all that is free, so that only emptying a region can make room. */
static void fill_pool(void)
{
    struct lull_stats stats;
    while (lull_get_stats(&stats) == LULL_OK && stats.largest_free >= 1800)
        lull_alloc_pages(1, 0, NULL);
}

static void compact(void)
{
    struct lull_region_stats stats;
    lull_alloc_data(2000);
    lull_take_error();
    succeeds(lull_get_region_stats(&stats));
    expect(stats.counters.compactions, "the scene is harmless: nothing was compacted");
}

static void move_fixed_tokens(void)
{
    struct cell *volatile *const places[HOLDERS] = {
        &holder(OLD_FIXED)->slot[0], &holder(HUMONGOUS)->slot[0], &holder(YOUNG_FIXED)->slot[0],
        &scene.guarded.holder};
    for (size_t token = 0; token < HOLDERS; token++) {
        store(places[token], *home_of_fixed(token));
        store(home_of_fixed(token), NULL);
    }
}

static void move_plainly(void)
{
    if (scene.mode == STRICT)
        store(&scene.plain_root, scene.rival_context[RIVAL_WORDS - 1]);
    else
        scene.plain_root = scene.rival_context[RIVAL_WORDS - 1];
    scene.rival_context[RIVAL_WORDS - 1] = NULL;
}

static void move_plainly_and_say_so(void)
{
    move_plainly();
    lull_handler_ran();
}

static void overwrite_and_allocate(void)
{
    store(&holder(OLD_FIXED)->slot[2], NULL);
    write_out(DISPENSABLE);
    struct cell *stranger = lull_new(&movable_cell_type);
    if (stranger) {
        scene.handler_allocated = true;
        store(&cast_as(STRANGER, stranger)->slot[0], *home_of_fixed(0));
        store(home_of_fixed(0), NULL);
        store(&scene.guarded.newcomer[0], stranger);
    }
}

/* Twice, so that what is young is promoted, and what was promoted moves again. */
static void move_everything(void)
{
    lull_thread_switch(NULL);
    set_stress(true);
    collect_young();
    collect_young();
    set_stress(false);
}

static void move_and_allocate(void)
{
    move_everything();
    lull_thread_switch(&scene.rival);
    store(&scene.guarded.newcomer[0], cast_as(STRANGER, lull_new_array(&movable_cell_type, 3)));
}

static void move_and_collect(void)
{
    move_everything();
    lull_collect();
    move_and_allocate();
}

const struct adversary adversaries[] = {
    {"a handler moves pointers with the barrier", move_fixed_tokens, true},
    {"a handler moves a pointer without it, and says so", move_plainly_and_say_so, true},
    {"a handler overwrites a pointer, and allocates", overwrite_and_allocate, true},
    {"all that can move does, and a thread allocates", move_and_allocate, false},
    {"the same, with a whole cycle", move_and_collect, false},
    {0},
};

const struct adversary silent_handler[] = {
    {"a handler moves a pointer without the barrier, silently", move_plainly, true},
    {0},
};

const struct operation operations[] = {
    {"store-into-fixed", store_into_fixed, .states = EACH_PHASE | WHEN(STRICT, IN(FIRST_ROUND))},
    {"store-into-movable", store_into_movable, .states = EACH_PHASE},
    {"store-old", store_old_into_pool, .states = IN(RESTING)},
    {"new", new_movable, .states = EACH_PHASE},
    {"new-slowly", new_movable, EACH_PHASE, .furnish = empty_buffers},
    {"new-array", new_array, .states = IN(RESTING) | IN(FIRST_ROUND)},
    {"realloc", grow_into_pool, .states = IN(RESTING)},
    {"copy", copy_into_pool, .states = IN(RESTING) | IN(FIRST_ROUND)},
    {"young", collect_young, IN(RESTING) | IN(FIRST_ROUND), .from_idle = true},
    {"young-in-sweep", collect_young, IN(HALF_SWEPT), .from_idle = true, .repeats = true},
    {"mixed", collect_young, IN(RESTING), .from_idle = true, .furnish = stress_with_dirty_cards,
     .repeats = true},
    {"compact", compact, IN(RESTING), .furnish = fill_pool, .repeats = true},
    {0},
};

const struct operation lifetime_operations[] = {
    {"pin", pin_child, IN(RESTING), .check = check_pinned},
    {"weak-handle", make_handle, IN(RESTING) | IN(FIRST_ROUND), .check = check_handle},
    {0},
};

const struct operation store_without_barrier = {"store without the barrier", store_without_card,
                                                .states = IN(RESTING)};
const struct operation idle_cycle = {"young", collect_young, IN(RESTING), .from_idle = true};

const struct operation block_operations[] = {{0}};
const struct operation encoded_operations[] = {{0}};
