#include "stage.h"

#include "../machine.h"
#include "../peek.h"

#include <lull/port.h>
#include <lull/reserve.h>
#include <lull/roots.h>
#include <lull/stats.h>

#define STAMP ((uintptr_t)0x7a570000)

enum {
    REGION_BYTES = 2048,
    POOL_BYTES = 14 * REGION_BYTES + CPU_STATE_BYTES,
    MOST_WAITING = 64
};

static const struct lull_field cell_fields[] = {LULL_REFS(struct cell, slot)};
const struct lull_type cell_type = {LULL_LAYOUT(struct cell, cell_fields)};
const struct lull_type movable_cell_type = {LULL_LAYOUT(struct cell, cell_fields), LULL_MOVABLE};

const char *const state_names[STATES] = {[RESTING] = "resting",
                                         [FIRST_ROUND] = "marking",
                                         [UNSWEPT] = "unswept",
                                         [HALF_SWEPT] = "half swept"};
const char *const mode_names[MODES] = {[PLAIN_C] = "plain C", [STRICT] = "strict"};

struct scene scene;
struct victim victim;
static uint32_t expected; /* a bit for each actor */
static _Alignas(REGION_BYTES) uintptr_t pool[POOL_BYTES / sizeof(uintptr_t)];

/* The last root that a round scans. It takes more than a slice, so the collector can stop in it. */
static const uintptr_t last_root[32];

void expect(bool holds, const char *failure)
{
    if (!holds && !scene.failure) {
        scene.failure = failure;
        scene.culprit = -1;
    }
}

void succeeds(lull_status status)
{
    expect(status == LULL_OK, lull_status_name(status));
}

void store(struct cell *volatile *slot, struct cell *value)
{
    LULL_STORE(*slot, value);
}

struct cell *cast_as(enum actor actor, void *object)
{
    struct cell *cell = object;
    expect(cell, "an allocation failed");
    if (cell)
        cell->stamp = STAMP + actor;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    const uintptr_t saved = lull_port_mask();
    expected |= 1U << actor;
    lull_port_unmask(saved);
    return cell;
}

void write_out(enum actor actor)
{
    expected &= ~(1U << actor);
}

void set_stress(bool stress)
{
    struct lull_region_config config;
    succeeds(lull_get_region_config(&config));
    config.stress = stress;
    succeeds(lull_set_region_config(&config));
}

static void wipe(void *start, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(uintptr_t); i++)
        ((volatile uintptr_t *)start)[i] = 0;
}

static void start_lull(enum mode mode, const void *director_stack_top)
{
    static const struct lull_region_config regions = {.region_size = REGION_BYTES};

    lull_shutdown();
    wipe(&scene, sizeof scene);
    wipe(victim.stack, sizeof victim.stack);
    expected = 0;
    scene.mode = mode;
    succeeds(init_for_mode(pool, sizeof pool, mode, LULL_HANDLERS_HIDE_NO_POINTERS));
    succeeds(lull_add_root_range(last_root, sizeof last_root));
    succeeds(lull_add_root_range((const void *)&scene.plain_root, sizeof(void *)));
    succeeds(lull_add_root_slots(&scene.guarded, sizeof scene.guarded / sizeof(void *)));
    succeeds(lull_reserve_for_handlers(LULL_HANDLER_MAX_SIZE));
    succeeds(lull_regions_start(&regions));
    attach_threads(director_stack_top);
}

static void make_holder(enum actor actor, const struct lull_type *type, size_t cells)
{
    store(&scene.guarded.place[actor], cast_as(actor, lull_new_array(type, cells)));
}

static bool is_old(enum actor actor)
{
    struct lull_region region;
    return lull_get_region(holder(actor), &region) == LULL_OK && region.role == LULL_ROLE_OLD;
}

/* A collection under the director's feet would scan its stack, and so pin what is to move. */
static void make_objects(void)
{
    make_holder(HUMONGOUS, &cell_type, HUMONGOUS_CELLS);
    make_holder(OLD_FIXED, &cell_type, 1);
    make_holder(OLD_MOVABLE, &movable_cell_type, 1);
    for (unsigned i = 0; i < 4 && !(is_old(OLD_FIXED) && is_old(OLD_MOVABLE)); i++)
        OFFSTAGE(succeeds(lull_collect_young()));

    succeeds(lull_inhibit_collection());
    make_holder(YOUNG_FIXED, &cell_type, 1);
    for (size_t token = 0; token < HOLDERS; token++) {
        lull_new_array(&cell_type, LULL_CARD_SIZE / 2 / sizeof(struct cell));
        store(home_of_fixed(token), cast_as(FIXED_TOKEN + token, lull_new(&cell_type)));
    }
    scene.rival_context[RIVAL_WORDS - 1] = cast_as(PLAIN_TOKEN, lull_new(&cell_type));
    store(&scene.guarded.token, cast_as(PRESENT, lull_new(&movable_cell_type)));
    store(&scene.guarded.token->slot[2], cast_as(CHILD_OF_PRESENT, lull_new(&movable_cell_type)));
    store(&holder(OLD_FIXED)->slot[2], cast_as(DISPENSABLE, lull_new(&movable_cell_type)));
    succeeds(lull_allow_collection());
    expect(is_old(OLD_FIXED) && is_old(OLD_MOVABLE), "the scene is harmless: a holder is young");
}

void scene_build(enum mode mode, enum state state, void (*furnish)(void),
                 const void *director_stack_top)
{
    start_lull(mode, director_stack_top);
    make_objects();
    if (furnish)
        furnish();
    if (state == FIRST_ROUND)
        mark_until_last_root();
    if (state >= UNSWEPT)
        mark_to_the_end();
    if (state == HALF_SWEPT)
        sweep_half(holder(YOUNG_FIXED));
    set_debt(false);
}

struct census {
    const struct cell *waiting[MOST_WAITING];
    size_t count;
    uint32_t met;
};

static void meet(struct census *census, const struct cell *cell)
{
    if (!cell || scene.failure)
        return;
    expect(lull_base(cell) == cell, "a pointer leads to no object");
    expect(cell->stamp - STAMP <= STRANGER, "a live object was overwritten");
    if (!scene.failure && !(census->met >> (cell->stamp - STAMP) & 1)) {
        census->met |= 1U << (cell->stamp - STAMP);
        census->waiting[census->count++] = cell;
    }
}

static void take_census(void)
{
    struct census census;
    census.count = census.met = 0;
    for (size_t i = 0; i < sizeof scene.guarded / sizeof(void *); i++)
        meet(&census, ((struct cell **)&scene.guarded)[i]);
    meet(&census, scene.plain_root);
    meet(&census, scene.rival_context[RIVAL_WORDS - 1]);
    while (census.count) {
        const struct cell *cell = census.waiting[--census.count];
        for (size_t i = lull_size(cell) / sizeof *cell; i--;) {
            for (size_t slot = 0; slot < LULL_COUNT(cell->slot); slot++)
                meet(&census, cell[i].slot[slot]);
        }
    }
    expect(!(expected & ~census.met), "a live object was lost");
    expect(!(census.met & ~expected), "a handler's store was undone");
}

/* The collections show whether the cards are right, and the end of the cycle the colours. */
void scene_check(void)
{
    struct lull_fault fault;
    take_census();
    if (scene.failure)
        return;
    set_stress(true);
    succeeds(lull_collect_young());
    finish_cycle();
    succeeds(lull_collect_young());
    take_census();
    if (!scene.failure && lull_verify(&fault) != LULL_OK)
        expect(false, fault.what);
}
