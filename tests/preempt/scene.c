#include "scene.h"

#include "machine.h"
#include "peek.h"

#include <lull/control.h>
#include <lull/reserve.h>
#include <lull/roots.h>
#include <lull/stats.h>

#define JUNK ((uintptr_t)0x6b6b6b6b)
#define STAMP ((uintptr_t)0x7a570000)

enum {
    POOL_WORDS = 1920 + CPU_STATE_BYTES / sizeof(uintptr_t),
    SPACER_CELLS = 2 * sizeof(void *) /* half a row */
};

enum fate {
    UNBORN,
    ALIVE,
    DEAD
};

struct record {
    struct cell *object;
    uint8_t cells;
    uint8_t fate;
};

static const struct lull_field cell_fields[] = {LULL_REFS(struct cell, slot)};
const struct lull_type cell_type = {LULL_LAYOUT(struct cell, cell_fields)};

const char *const state_names[STATES] = {
    "resting", "in debt",      "exhausted", "first round",
    "evaded",  "second round", "unswept",   "half swept",
};

const char *const mode_names[MODES] = {"plain C", "strict", "sealed", "no reserve", "no promises"};

struct scene scene;
struct victim victim;
static struct record records[NAMES];
static _Alignas(ROW_SIZE) uintptr_t pool[POOL_WORDS];

/* The last root that a round scans. It takes more than a slice, so the collector can stop in it. */
static const uintptr_t last_root[32];

static void fail_on(int name, const char *failure)
{
    if (!scene.failure) {
        scene.failure = failure;
        scene.culprit = name;
    }
}

void expect(bool holds, const char *failure)
{
    if (!holds)
        fail_on(-1, failure);
}

void succeeds(lull_status status)
{
    if (status != LULL_OK)
        fail_on(-1, lull_status_name(status));
}

/* A long object is looked at only at its ends and in its middle, to keep the operation short. */
static size_t next_cell(size_t index, size_t cells)
{
    return index + 1 == cells ? cells : index < cells / 2 ? cells / 2 : cells - 1;
}

struct cell *adopt(int name, void *object, enum style style, size_t cells)
{
    struct cell *cell = object;
    if (!cell) {
        fail_on(name, "an allocation failed");
        return NULL;
    }
    for (size_t i = 0; i < cells; i = next_cell(i, cells)) {
        if (style != AS_DATA && (cell[i].stamp || cell[i].slot[2]))
            fail_on(name, "a new object is not zeroed");
        cell[i].stamp = STAMP + (uintptr_t)name;
    }
    records[name].object = cell;
    records[name].cells = (uint8_t)cells;
    records[name].fate = ALIVE;
    return cell;
}

void *allocate(enum style style, size_t cells)
{
    if (style == AS_TYPED)
        return cells == 1 ? lull_new(&cell_type) : lull_new_array(&cell_type, cells);
    return (style == AS_PLAIN ? lull_alloc : lull_alloc_data)(cells * sizeof(struct cell));
}

struct cell *make(int name, enum style style, size_t cells)
{
    return adopt(name, allocate(style, cells), style, cells);
}

void disown(int name)
{
    records[name].fate = UNBORN;
}

void abandon(int name)
{
    records[name].fate = DEAD;
}

void revive(int name)
{
    records[name].fate = ALIVE;
}

bool is_stamped(const struct cell *object, int name, size_t cells)
{
    for (size_t i = 0; i < cells; i = next_cell(i, cells)) {
        if (object[i].stamp != STAMP + (uintptr_t)name)
            return false;
    }
    return true;
}

struct cell *volatile *home_of(int token)
{
    return &scene.rival_context[RIVAL_WORDS - 1 - (GIFT - token)];
}

struct cell *volatile *slot_in(enum place place)
{
    if (place <= DOOMED)
        return &scene.guarded.place[place]->slot[0];
    if (place == GUARDED_ROOT)
        return &scene.guarded.token;
    return place == PLAIN_ROOT ? &scene.plain_root : &scene.rival_context[0];
}

void store(struct cell *volatile *slot, struct cell *value)
{
    if (scene.mode == NO_PROMISES)
        *slot = value;
    else
        LULL_STORE(*slot, value);
}

void assign(struct cell *volatile *slot, struct cell *value)
{
    if (scene.mode == STRICT)
        store(slot, value);
    else
        *slot = value;
}

static void fill(void *start, size_t bytes, uintptr_t value)
{
    volatile uintptr_t *at = start;
    volatile uintptr_t *end = at + bytes / sizeof *at;
    for (; end - at >= 8; at += 8)
        at[0] = at[1] = at[2] = at[3] = at[4] = at[5] = at[6] = at[7] = value;
    for (; at != end; at++)
        *at = value;
}

static void start_lull(enum mode mode, const void *director_stack_top)
{
    lull_shutdown();
    fill(&scene, sizeof scene, 0);
    fill(records, sizeof records, 0);
    fill(victim.stack, sizeof victim.stack, 0);
    fill(pool, sizeof pool, JUNK);
    scene.mode = mode;
    succeeds(init_for_mode(pool, sizeof pool, mode,
                           LULL_HANDLERS_HIDE_NO_POINTERS | LULL_FIELDS_USE_THE_BARRIER));
    succeeds(lull_add_root_range(last_root, sizeof last_root));
    succeeds(lull_add_root_range((const void *)&scene.plain_root, sizeof(void *)));
    succeeds(lull_add_root_slots(&scene.guarded, sizeof scene.guarded / sizeof(void *)));
    if (mode != NO_RESERVE)
        succeeds(lull_reserve_for_handlers(LULL_HANDLER_MAX_SIZE));
    attach_threads(director_stack_top);
}

static void make_garbage(int name, enum style style, size_t cells)
{
    make(name, style, cells);
    abandon(name);
}

/* A permanent object that shares a row with a plain one is scanned whatever the barrier does. */
static void skip_a_row(void)
{
    for (size_t bytes = 0; bytes < ROW_SIZE; bytes += 4 * sizeof(struct cell))
        allocate(AS_DATA, 4);
}

/* Garbage lies between the groups, so that they take several rows and the sweep several steps. */
static void make_objects(void)
{
    static const uint8_t styles[] = {AS_TYPED, AS_TYPED, AS_PLAIN, AS_PLAIN, AS_TYPED};
    static const uint8_t lengths[] = {1, LONG_CELLS, 1, LONG_CELLS, LONG_CELLS};

    for (int place = 0; place <= DOOMED; place++) {
        if (scene.mode == SEALED && place == SHORT_PLAIN)
            skip_a_row();
        store(&scene.guarded.place[place], make(place, styles[place], lengths[place]));
    }
    if (scene.mode == SEALED)
        OFFSTAGE(succeeds(lull_seal()));
    make_garbage(FIRST_GARBAGE, AS_PLAIN, SPACER_CELLS);
    *home_of(FIRST_TOKEN) = make(FIRST_TOKEN, AS_TYPED, 1);
    *home_of(FIRST_TOKEN + 1) = make(FIRST_TOKEN + 1, AS_PLAIN, 1);
    for (int token = FIRST_TOKEN + 2; token < GIFT; token++)
        *home_of(token) = make(token, AS_DATA, 1);
    *home_of(GIFT) = make(GIFT, AS_PLAIN, 1);
    make_garbage(FIRST_GARBAGE + 1, AS_TYPED, 1);
    store(&(*home_of(FIRST_TOKEN))->slot[2], make(CHILD_OF_TYPED, AS_DATA, 1));
    (*home_of(FIRST_TOKEN + 1))->slot[2] = make(CHILD_OF_PLAIN, AS_DATA, 1);
    (*home_of(GIFT))->slot[2] = make(CHILD_OF_GIFT, AS_DATA, 1);
    make_garbage(FIRST_GARBAGE + 2, AS_DATA, SPACER_CELLS);
}

/* Leaves the buffer, and less than a long object's worth besides. */
static void use_up_memory(void)
{
    struct lull_stats stats;
    set_debt(false);
    succeeds(lull_inhibit_collection()); /* or it would collect to spare the last long run */
    while (lull_get_stats(&stats) == LULL_OK && stats.largest_free > 4 * sizeof(struct cell))
        lull_alloc_data(stats.largest_free - sizeof(struct cell));
    succeeds(lull_allow_collection());
}

/* As a thread would that kept moving them just out of the marker's way. */
static void evade_first_round(void)
{
    struct cell *hidden[GIFT + 1];
    mark_until_last_root();
    for (int token = FIRST_TOKEN; token <= GIFT; token++) {
        hidden[token] = *home_of(token);
        *home_of(token) = NULL;
    }
    lull_handler_ran();
    mark_until_round_ends();
    for (int token = FIRST_TOKEN; token <= GIFT; token++)
        *home_of(token) = hidden[token];
}

static void bring_to(enum state state)
{
    if (state == IN_DEBT || state == EXHAUSTED) {
        if (state == EXHAUSTED)
            use_up_memory();
        set_debt(state == IN_DEBT);
        return;
    }
    if (state == EVADED || state == SECOND_ROUND)
        evade_first_round();
    if (state == FIRST_ROUND || state == SECOND_ROUND)
        mark_until_last_root();
    if (state == UNSWEPT || state == HALF_SWEPT)
        mark_to_the_end();
    if (state == HALF_SWEPT)
        sweep_half(records[GIFT].object);
    if (state >= FIRST_ROUND && state <= SECOND_ROUND)
        expect(is_white(*home_of(FIRST_TOKEN)), "the scene is harmless: a token is marked");
    set_debt(false);
    make_garbage(FIRST_GARBAGE + 3, AS_DATA, 1); /* so that there is a buffer */
}

void scene_build(enum mode mode, enum state state, void (*furnish)(void),
                 const void *director_stack_top)
{
    start_lull(mode, director_stack_top);
    make_objects();
    if (furnish)
        furnish();
    bring_to(state);
}

static void check_living(void)
{
    for (int name = 0; name < NAMES; name++) {
        const struct record *record = &records[name];
        if (record->fate != ALIVE)
            continue;
        if (lull_base((char *)(record->object + record->cells) - 1) != record->object)
            fail_on(name, "a live object was freed");
        else if (!is_stamped(record->object, name, record->cells))
            fail_on(name, "a live object was overwritten");
    }
}

static bool is_alive(const void *object)
{
    for (int name = 0; name < NAMES; name++) {
        if (records[name].fate == ALIVE && records[name].object == object)
            return true;
    }
    return false;
}

static void check_dead(void)
{
    for (int name = 0; name < NAMES; name++) {
        const void *object = records[name].fate == DEAD ? lull_base(records[name].object) : NULL;
        if (object && !is_alive(object) && !lull_is_permanent(object))
            fail_on(name, "garbage survived a whole cycle");
    }
}

/* Nothing is allocated here, so an object that either cycle loses is still missing at the end. */
void scene_check(void)
{
    struct lull_fault fault;
    finish_cycle();
    bool sound = lull_verify(&fault) == LULL_OK;
    lull_collect();
    check_living();
    expect(sound, fault.what);
    check_dead();
}
