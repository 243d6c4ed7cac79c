/* What may happen between two of the victim's instructions. */
#include "cast.h"
#include "peek.h"

#include <lull/control.h>

static bool is_guarded(enum place place)
{
    return place == SHORT_TYPED || place == LONG_TYPED || place == DOOMED || place == GUARDED_ROOT;
}

/* Moves one token to each place, with `write` wherever the barrier is optional. */
static void scatter(void (*write)(struct cell *volatile *slot, struct cell *value))
{
    for (int place = 0; place < PLACES; place++) {
        struct cell *volatile *home = home_of(FIRST_TOKEN + place);
        (is_guarded(place) ? store : write)(slot_in(place), *home);
        write(home, NULL);
    }
}

/* A newcomer holds a token too, and is stored where the marker may have been. */
static bool add_newcomer(enum style style, size_t cells)
{
    void *object = allocate(style, cells);
    if (!object)
        return false;
    struct cell *newcomer = adopt(FIRST_NEWCOMER + (int)style, object, style, cells);
    store(&scene.guarded.newcomer[style], newcomer);
    if (style != AS_DATA) {
        struct cell *volatile *home = home_of(FIRST_TOKEN + (int)style - AS_PLAIN);
        store(&newcomer->slot[0], *home);
        store(home, NULL);
    }
    return true;
}

static void free_doomed(void)
{
    struct cell *doomed = scene.guarded.place[DOOMED];
    if (scene.mode == SEALED)
        return;
    store(&scene.guarded.place[DOOMED], NULL);
    disown(DOOMED);
    lull_free(doomed);
}

static void handler_moves(void)
{
    scatter(store);
}

static void handler_moves_silently(void)
{
    scatter(assign);
}

static void handler_moves_and_says_so(void)
{
    scatter(assign);
    if (scene.mode != NO_PROMISES)
        lull_handler_ran();
}

static void handler_frees_and_allocates(void)
{
    free_doomed();
    for (enum style style = AS_DATA; style <= AS_TYPED; style++)
        scene.handler_allocated |= add_newcomer(style, 1);
    expect(lull_base(&scene.guarded.place[LONG_PLAIN][1]) == scene.guarded.place[LONG_PLAIN],
           "a handler did not find a live object");
}

static void allocate_or_be_refused(void)
{
    for (size_t style = AS_DATA; style <= AS_TYPED; style++) {
        bool served = add_newcomer(style, style == AS_PLAIN ? LONG_CELLS : 1);
        expect(served == (lull_take_error() == LULL_OK), "a refusal had no name");
        scene.handler_allocated |= served;
    }
}

/* As under the default lull_port_in_handler of most CPUs. First on a stack that no scan would see.
 */
static void unreported_handler_allocates(void)
{
    if (threads_are_held() && !lock_is_taken())
        return; /* this port's hold does not nest */
    handlers_are_reported = false;
    expect(!allocate(AS_PLAIN, 1) && lull_take_error() != LULL_OK, "a stray stack was served");
    with_any_stack(allocate_or_be_refused);
    handlers_are_reported = true;
}

static void thread_moves(void)
{
    lull_thread_switch(&scene.rival);
    scatter(assign);
}

/* The first newcomer fits where the freed object was. */
static void thread_frees_and_allocates(void)
{
    lull_thread_switch(&scene.rival);
    free_doomed();
    expect(add_newcomer(AS_PLAIN, LONG_CELLS) && add_newcomer(AS_TYPED, 1) &&
               add_newcomer(AS_DATA, 4 * (size_t)LONG_CELLS),
           "the rival could not allocate");
}

static void idle_marks_almost_all(void)
{
    lull_thread_switch(NULL);
    mark_until_last_root();
}

static void idle_ends_marking(void)
{
    thread_moves();
    lull_thread_switch(NULL);
    mark_to_the_end();
}

static void idle_collects_and_thread_allocates(void)
{
    lull_thread_switch(NULL);
    lull_collect();
    thread_frees_and_allocates();
}

static void thread_seals(void)
{
    lull_thread_switch(NULL);
    expect(lull_seal() == LULL_OK, "sealing failed");
}

/* No other thread reads these slots, so even strict mode asks for no barrier. */
static void thread_moves_in_own_stack(void)
{
    lull_thread_switch(&scene.rival);
    for (int token = FIRST_TOKEN; token <= GIFT; token++) {
        scene.rival_context[token - FIRST_TOKEN] = *home_of(token);
        *home_of(token) = NULL;
    }
}

/* An exact fit for what one cell leaves of a page, so the hole's start changes its bit plane. */
static void thread_fills_page(void)
{
    lull_thread_switch(&scene.rival);
    size_t taken = sizeof(struct cell) + 2 * sizeof(void *);
    expect(lull_heap_alloc_data(scene.heap, lull_page_size() - taken - 1, 0),
           "the rival could not allocate");
}

const struct adversary adversaries[] = {
    {"a handler moves pointers with the barrier", handler_moves, true},
    {"a handler moves pointers without it, and says so", handler_moves_and_says_so, true},
    {"a handler frees and allocates", handler_frees_and_allocates, true},
    {"a thread moves pointers", thread_moves, false},
    {"a thread frees and allocates", thread_frees_and_allocates, false},
    {"idle marks almost everything", idle_marks_almost_all, false},
    {"a thread moves pointers, and idle ends marking", idle_ends_marking, false},
    {"idle collects, and a thread allocates", idle_collects_and_thread_allocates, false},
    {0},
};

const struct adversary unreported_handler[] = {
    {"a handler that the port does not report allocates", unreported_handler_allocates, true},
    {0},
};

const struct adversary sealing_thread[] = {
    {"a thread seals the heap", thread_seals, false},
    {0},
};

const struct adversary thread_in_own_stack[] = {
    {"a thread moves pointers within its own stack", thread_moves_in_own_stack, false},
    {0},
};

const struct adversary thread_filling_page[] = {
    {"a thread fills the hole above an object", thread_fills_page, false},
    {0},
};

const struct adversary silent_handler[] = {
    {"a handler moves pointers without the barrier, silently", handler_moves_silently, true},
    {0},
};
