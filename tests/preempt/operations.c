/* Each of Lull's entry points, used as a careful program would. What an operation gets hold of, it
 * leaves in a guarded root that the marker may have passed. */
#include "cast.h"
#include "peek.h"

#include <lull/control.h>
#include <lull/inline.h>
#include <lull/nowait.h>
#include <lull/port.h>
#include <lull/reserve.h>
#include <lull/roots.h>
#include <lull/stats.h>

#define MARKING (IN(FIRST_ROUND) | IN(SECOND_ROUND))
#define EACH_PHASE (IN(RESTING) | IN(FIRST_ROUND) | IN(UNSWEPT) | IN(HALF_SWEPT))
#define EACH_MODE(states) ((states) | WHEN(STRICT, states) | WHEN(SEALED, states))

enum {
    /* More than a buffer ever holds in this pool. */
    SLOW_CELLS = 28
};

/* Memory outside the heap, that an operation makes known to Lull. */
static struct {
    struct lull_thread thread;
    struct cell *volatile words[2];
    _Alignas(16) uintptr_t bank[256];
} extra;

struct cell *take_gift(void)
{
    struct cell *gift = *home_of(GIFT);
    assign(home_of(GIFT), NULL);
    return gift;
}

void publish_result(void *object, enum style style, size_t cells)
{
    struct cell *result = adopt(RESULT, object, style, cells);
    if (result && style != AS_DATA)
        (style == AS_TYPED ? store : assign)(&result[cells - 1].slot[1], take_gift());
    store(&scene.guarded.result, result);
}

static void publish_new(enum style style, size_t cells)
{
    publish_result(allocate(style, cells), style, cells);
}

static void alloc_plain(void)
{
    publish_new(AS_PLAIN, 1);
}

static void alloc_inline(void)
{
    publish_result(lull_alloc_inline(sizeof(struct cell)), AS_PLAIN, 1);
}

static void alloc_data(void)
{
    publish_new(AS_DATA, 1);
}

static void new_typed(void)
{
    publish_new(AS_TYPED, 1);
}

static void new_array(void)
{
    publish_new(AS_TYPED, LONG_CELLS);
}

static void alloc_slowly(void)
{
    publish_new(AS_PLAIN, SLOW_CELLS);
}

static void alloc_big(void)
{
    publish_new(AS_PLAIN, BIG_CELLS);
}

static void alloc_aligned(void)
{
    publish_result(lull_heap_new(NULL, &cell_type, 1, 128), AS_TYPED, 1);
}

static void make_heap(void)
{
    static const struct lull_heap_config config = {.name = "named"};
    scene.heap = lull_heap_create(&config);
}

static void alloc_in_named_heap(void)
{
    publish_result(lull_heap_alloc(scene.heap, sizeof(struct cell), 0), AS_PLAIN, 1);
}

static void take_and_give_pages(void)
{
    uintptr_t *page = lull_alloc_pages(1, 0, NULL);
    if (page)
        page[0] = page[lull_page_size() / sizeof *page - 1] = 1;
    succeeds(lull_free_pages(page, 1));
}

void make_plain_subject(void)
{
    store(&scene.guarded.subject, make(SUBJECT, AS_PLAIN, LONG_CELLS));
}

struct cell *take_subject(void)
{
    struct cell *subject = scene.guarded.subject;
    store(&scene.guarded.subject, NULL);
    disown(SUBJECT);
    return subject;
}

static void free_subject(void)
{
    lull_free(take_subject());
    succeeds(lull_take_error());
}

static void resize(struct cell *subject, size_t cells)
{
    struct cell *result = lull_realloc(subject, cells * sizeof *result);
    expect(result && is_stamped(result, SUBJECT, 1), "realloc lost the contents");
    store(&scene.guarded.result, adopt(RESULT, result, AS_DATA, cells));
}

static void grow_plain(void)
{
    struct cell *subject = take_subject();
    assign(&subject->slot[0], take_gift());
    resize(subject, LONG_CELLS + 1);
}

static void shrink_plain(void)
{
    struct cell *subject = take_subject();
    assign(&subject->slot[0], take_gift());
    resize(subject, 1);
}

/* A heap's first object starts its page, and the rest of that is a hole. */
static void make_subject_below_hole(void)
{
    make_heap();
    void *subject = lull_heap_alloc_data(scene.heap, sizeof(struct cell), 0);
    store(&scene.guarded.subject, adopt(SUBJECT, subject, AS_DATA, 1));
}

static void grow_below_hole(void)
{
    resize(take_subject(), 2);
    expect(lull_size(scene.guarded.result) >= 2 * sizeof(struct cell),
           "realloc grew an object into its neighbour");
}

void hide_subject_with_gift(void)
{
    struct cell *subject = make(SUBJECT, AS_TYPED, 1);
    store(&subject->slot[0], *home_of(GIFT));
    *home_of(GIFT) = subject;
}

static void grow_typed(void)
{
    disown(SUBJECT);
    resize(take_gift(), 2);
}

static void store_with_barrier(void)
{
    store(&scene.guarded.place[SHORT_TYPED]->slot[1], take_gift());
}

static void store_plainly(void)
{
    assign(&scene.guarded.place[LONG_PLAIN]->slot[1], take_gift());
}

static void store_against_the_rules(void)
{
    scene.guarded.place[SHORT_TYPED]->slot[1] = take_gift();
}

static void look_up(void)
{
    struct cell *gift = take_gift();
    expect(lull_base((char *)(gift + 1) - 1) == gift && lull_size(gift) >= sizeof *gift,
           "a live object was not found");
    store(&scene.guarded.result, gift);
}

static bool has_rested(void *cycles)
{
    struct lull_stats stats;
    return lull_get_stats(&stats) == LULL_OK && stats.counters.cycles == *(size_t *)cycles;
}

void idle(void)
{
    lull_request_cycle();
    lull_idle(NULL, NULL);
}

/* Each slice is spoilt by the caller's return, until a round is forced. */
static void step(void)
{
    size_t cycles = 1;
    struct cell *gift = take_gift();
    while (lull_step() && !has_rested(&cycles)) {
    }
    store(&scene.guarded.result, gift);
}

static bool has_passed_plain_root(void *unused)
{
    (void)unused;
    return is_at_last_root();
}

/* The round is quiet until its caller gets control back. */
static void idle_and_store(void)
{
    lull_idle(has_passed_plain_root, NULL);
    store_plainly();
}

static void collect(void)
{
    struct cell *gift = take_gift();
    lull_collect();
    store(&scene.guarded.result, gift);
}

static void describe_extra(void)
{
    extra.words[0] = extra.words[1] = NULL;
    extra.thread.stack_low = (const void *)extra.words;
    extra.thread.stack_high = (const void *)(extra.words + 2);
}

/* The caller keeps the pointer until Lull knows of the new place. */
static void hand_over(lull_status (*make_known)(void))
{
    struct cell *volatile gift = take_gift();
    extra.words[1] = gift;
    succeeds(make_known());
    (void)gift;
}

static lull_status attach_extra(void)
{
    return lull_thread_attach(&extra.thread);
}

static lull_status add_extra_slots(void)
{
    return lull_add_root_slots((const void *)extra.words, 2);
}

static void attach(void)
{
    hand_over(attach_extra);
}

static void add_roots(void)
{
    hand_over(add_extra_slots);
}

static void start_extra_thread(void)
{
    describe_extra();
    succeeds(attach_extra());
}

/* The other thread has stored the gift, and is killed before it can shade it. */
static void kill_extra_thread(void)
{
    struct cell *volatile *slot = &scene.guarded.place[SHORT_TYPED]->slot[1];
    extra.words[0] = (struct cell *)slot;
    extra.words[1] = take_gift();
    *slot = extra.words[1];
}

static void detach(void)
{
    kill_extra_thread();
    succeeds(lull_thread_detach(&extra.thread));
}

static void detach_nowait(void)
{
    kill_extra_thread();
    succeeds(lull_thread_detach_nowait(&extra.thread, NULL));
}

static void root_extra_slots(void)
{
    describe_extra();
    succeeds(add_extra_slots());
}

static void remove_roots(void)
{
    succeeds(lull_remove_roots((const void *)extra.words));
}

/* As a scheduler does it: handlers may come in, and other threads may not. */
static void switch_away_and_back(void)
{
    lull_port_hold(LULL_HOLD_THREADS);
    lull_thread_switch(NULL);
    lull_thread_switch(&scene.victim);
    lull_port_release(LULL_HOLD_THREADS);
    store_plainly();
}

static void add_memory(void)
{
    succeeds(lull_add_memory(extra.bank, sizeof extra.bank));
}

static void alloc_in_reservation(void)
{
    succeeds(lull_reservation_begin(lull_footprint(SLOW_CELLS * sizeof(struct cell))));
    alloc_slowly();
    succeeds(lull_reservation_end());
}

static void drain_reserve(void)
{
    lull_free(take_subject());
    for (int i = 0; i < 3; i++)
        lull_alloc_data(LULL_HANDLER_MAX_SIZE);
    lull_take_error();
}

static void leave_chores(void)
{
    make_plain_subject();
    act_as_handler(drain_reserve);
}

static bool chores_are_done(void *unused)
{
    (void)unused;
    return !idle_work_is_left();
}

void do_chores(void)
{
    lull_idle(chores_are_done, NULL);
}

static void pass_stackless_point(void)
{
    succeeds(lull_stackless_begin());
    succeeds(lull_stackless_end());
    store_plainly();
}

static void seal(void)
{
    succeeds(lull_seal());
}

/* The result may become permanent while it is being made, and then gets a child that is not. */
static void give_result_a_child(void (*write)(struct cell *volatile *slot, struct cell *value))
{
    struct cell *child = make(CHILD_OF_RESULT, AS_DATA, 1);
    if (scene.guarded.result)
        write(&scene.guarded.result->slot[1], child);
}

static void build_big(void)
{
    alloc_big();
    give_result_a_child(assign);
}

static void build_array(void)
{
    new_array();
    give_result_a_child(store);
}

const struct operation operations[] = {
    {"alloc", alloc_plain,
     .states = EACH_PHASE | IN(SECOND_ROUND) | WHEN(STRICT, IN(SECOND_ROUND))},
    {"alloc-inline", alloc_inline, .states = IN(RESTING) | IN(UNSWEPT) | IN(HALF_SWEPT)},
    {"alloc-data", alloc_data, .states = EACH_PHASE},
    {"new", new_typed, .states = EACH_PHASE | WHEN(STRICT, IN(SECOND_ROUND))},
    {"new-array", new_array, .states = EACH_PHASE},
    {"alloc-slowly", alloc_slowly, .states = EACH_PHASE | WHEN(NO_RESERVE, EACH_PHASE)},
    {"alloc-unreported", alloc_slowly, IN(RESTING) | IN(FIRST_ROUND), .cast = unreported_handler},
    {"alloc-and-pay", alloc_slowly, .states = IN(IN_DEBT)},
    {"alloc-and-force", alloc_slowly, .states = IN(EXHAUSTED), .repeats = true},
    {"alloc-big", alloc_big, .states = IN(FIRST_ROUND)},
    {"alloc-aligned", alloc_aligned, .states = IN(FIRST_ROUND) | IN(HALF_SWEPT)},
    {"alloc-in-heap", alloc_in_named_heap, IN(FIRST_ROUND) | IN(HALF_SWEPT), .furnish = make_heap},
    {"reservation", alloc_in_reservation, .states = IN(FIRST_ROUND) | IN(UNSWEPT)},
    {"pages", take_and_give_pages, .states = IN(HALF_SWEPT)},
    {"free", free_subject, EACH_PHASE, .furnish = make_plain_subject},
    {"realloc-plain", grow_plain, IN(RESTING) | IN(FIRST_ROUND), .furnish = make_plain_subject},
    {"realloc-typed", grow_typed, IN(FIRST_ROUND) | WHEN(STRICT, IN(SECOND_ROUND)),
     .furnish = hide_subject_with_gift},
    {"realloc-smaller", shrink_plain, IN(FIRST_ROUND) | IN(UNSWEPT), .furnish = make_plain_subject},
    {"realloc-below-hole", grow_below_hole, IN(RESTING), .furnish = make_subject_below_hole,
     .cast = thread_filling_page},
    {"barrier", store_with_barrier, .states = EACH_MODE(EACH_PHASE | IN(SECOND_ROUND))},
    {"plain-store", store_plainly, .states = EACH_MODE(IN(RESTING) | MARKING)},
    {"base", look_up, .states = IN(FIRST_ROUND) | IN(UNSWEPT)},
    {"idle", idle, IN(RESTING), .from_idle = true},
    {"idle-again", idle, IN(EVADED), .from_idle = true, .repeats = true},
    {"idle-strict", idle, WHEN(STRICT, IN(EVADED)), .from_idle = true},
    {"idle-sealed", idle, WHEN(SEALED, IN(RESTING)), .from_idle = true, .repeats = true},
    {"idle-in-stack", idle, IN(EVADED) | WHEN(STRICT, IN(EVADED)), .from_idle = true,
     .cast = thread_in_own_stack, .repeats = true},
    {"chores", do_chores, IN(RESTING), .furnish = leave_chores, .from_idle = true},
    {"step", step, .states = IN(EVADED), .repeats = true},
    {"step-strict", step, .states = WHEN(STRICT, IN(SECOND_ROUND)), .repeats = true},
    {"idle-and-store", idle_and_store, .states = IN(EVADED), .repeats = true},
    {"collect", collect, .states = IN(RESTING)},
    {"attach", attach, IN(RESTING) | MARKING | WHEN(STRICT, MARKING), .furnish = describe_extra},
    {"detach", detach, EACH_MODE(IN(RESTING) | IN(SECOND_ROUND)), .furnish = start_extra_thread},
    {"detach-nowait", detach_nowait, EACH_MODE(IN(SECOND_ROUND)), .furnish = start_extra_thread},
    {"switch", switch_away_and_back, .states = MARKING | WHEN(STRICT, MARKING)},
    {"stackless", pass_stackless_point, .states = IN(RESTING) | MARKING | WHEN(STRICT, MARKING)},
    {"add-roots", add_roots, IN(FIRST_ROUND) | WHEN(STRICT, IN(SECOND_ROUND)),
     .furnish = describe_extra},
    {"remove-roots", remove_roots, IN(FIRST_ROUND), .furnish = root_extra_slots},
    {"add-memory", add_memory, .states = IN(FIRST_ROUND) | IN(HALF_SWEPT)},
    {"seal", seal, .states = IN(RESTING), .repeats = true},
    {"sealed-in-alloc", build_big, IN(RESTING), .cast = sealing_thread},
    {"sealed-in-new", build_array, IN(RESTING), .cast = sealing_thread},
    {0},
};

const struct operation store_without_barrier = {"store without the barrier",
                                                store_against_the_rules, .states = IN(FIRST_ROUND)};
const struct operation idle_cycle = {"idle", idle, IN(RESTING), .from_idle = true};
