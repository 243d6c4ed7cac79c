#include "scene.h"

#include "../../preempt/machine.h"

#include <lull/port.h>
#include <lull/roots.h>
#include <lull/stats.h>

#define WORD sizeof(void *)
#define GRANULE (2 * WORD)
#define STAMP ((uintptr_t)0x7a570000)

enum {
    SHORT = 2 * GRANULE - 1,
    LONG = (8 * WORD + 2) * GRANULE - 1 /* more than a row of the side table */
};

struct cell {
    struct cell *volatile child;
    uintptr_t stamp;
};

struct victim victim;

static _Alignas(512) uintptr_t pool[3 * LONG / WORD + 100];

static struct {
    struct cell *volatile token;
    struct cell *volatile holder; /* its child is the token at first */
    struct cell *volatile subject;
    struct cell *volatile newcomer;
} roots;

static struct {
    struct lull_thread victim;
    struct lull_thread director;
    struct lull_thread guest;
    void *guest_stack[2];
    void *old_range;
    void *new_range;
    size_t subject_size; /* 0: there is none */
    bool has_newcomer;
    volatile bool held;
    const char *failure;
} scene;

static void expect(bool holds, const char *failure)
{
    if (!holds && !scene.failure)
        scene.failure = failure;
}

static void succeeds(lull_status status)
{
    expect(status == LULL_OK, lull_status_name(status));
}

/* The port. */

lull_status lull_port_start(void)
{
    return LULL_OK;
}

bool lull_port_in_handler(void)
{
    return machine_in_handler();
}

void lull_port_hold(enum lull_hold whom)
{
    expect(whom == LULL_HOLD_THREADS && !scene.held && !machine_in_handler(), "a bad hold");
    scene.held = true;
}

void lull_port_release(enum lull_hold whom)
{
    (void)whom;
    scene.held = false;
}

bool threads_are_held(void)
{
    return scene.held;
}

/* Objects. */

static struct cell *make(size_t size)
{
    struct cell *cell = lull_alloc(size);
    expect(cell && !cell->child && !cell->stamp, "an allocation failed, or was not zeroed");
    if (cell)
        cell->stamp = STAMP;
    return cell;
}

/* Returns the memory that it takes. */
static size_t check_cell(const struct cell *cell, size_t size)
{
    expect(cell && lull_base((const char *)cell + size) == cell, "a live object was freed");
    expect(lull_size(cell) == size, "a live object has another size");
    expect(cell && cell->stamp == STAMP, "a live object was overwritten");
    return size + 1;
}

static size_t check_holder_and_token(void)
{
    return check_cell(roots.holder, SHORT) +
           check_cell(roots.token ? roots.token : roots.holder->child, SHORT);
}

static struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    succeeds(lull_get_stats(&stats));
    return stats;
}

/* The operations. */

static void allocate(void)
{
    roots.subject = NULL;
    roots.subject = make(LONG);
}

static void free_by_hand(void)
{
    struct cell *subject = roots.subject;
    roots.subject = NULL;
    scene.subject_size = 0;
    lull_free(subject);
}

/* Meanwhile, only lull_realloc has a pointer to it. */
static void resize(size_t size)
{
    struct cell *subject = roots.subject;
    roots.subject = NULL;
    scene.subject_size = size;
    roots.subject = lull_realloc(subject, size);
}

static void shrink(void)
{
    resize(SHORT);
}

static void shrink_and_grow(void)
{
    resize(SHORT);
    resize(2 * SHORT + 1);
}

/* The holder lies just after it, so it cannot grow in place. */
static void grow_and_move(void)
{
    resize(2 * SHORT + 1);
}

static void change_ranges(void)
{
    succeeds(lull_add_root_range(&scene.new_range, WORD));
    succeeds(lull_remove_roots(&scene.old_range));
}

static void attach_and_detach(void)
{
    scene.guest.stack_low = scene.guest_stack;
    scene.guest.stack_high = scene.guest_stack + LULL_COUNT(scene.guest_stack);
    succeeds(lull_thread_attach(&scene.guest));
    scene.guest_stack[0] = roots.subject;
    roots.subject = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    roots.subject = scene.guest_stack[0];
    succeeds(lull_thread_detach(&scene.guest));
}

static void idle(void)
{
    lull_idle(NULL, NULL);
}

const struct operation operations[] = {
    {"collect", lull_collect, false, true},
    {"idle", idle, true, true},
    {"allocate", allocate, false, false},
    {"allocate in a full heap", allocate, true, true},
    {"free", free_by_hand, false, false},
    {"shrink", shrink, false, false},
    {"shrink and grow", shrink_and_grow, false, false},
    {"grow and move", grow_and_move, false, false},
    {"add and remove a range in a full heap", change_ranges, true, true},
    {"attach and detach", attach_and_detach, false, false},
    {NULL, NULL, false, false},
};

/* The adversaries. */

static void move_silently(void)
{
    check_holder_and_token();
    roots.token = roots.holder->child;
    roots.holder->child = NULL;
}

static void move_with_the_barrier(void)
{
    LULL_STORE(roots.token, roots.holder->child);
    roots.holder->child = NULL;
}

static void move_and_tell(void)
{
    lull_handler_ran();
    move_silently();
}

/* Whatever the collection wrongly frees is overwritten. */
static void collect_and_allocate(void)
{
    move_silently();
    lull_collect();
    size_t size = stats_now().largest_free - 1;
    volatile uintptr_t *junk = lull_alloc_data(size);
    for (size_t i = 0; junk && i < size / WORD; i++)
        junk[i] = 1;
    lull_free((void *)junk);
    roots.newcomer = make(SHORT);
    scene.has_newcomer = true;
}

const struct adversary adversaries[] = {
    {"a thread collects and allocates", collect_and_allocate, THREAD},
    {"a handler moves the token with the barrier", move_with_the_barrier, HANDLER},
    {"a handler moves the token and says so", move_and_tell, HANDLER},
    {"a handler moves the token silently", move_silently, SILENT_HANDLER},
    {NULL, NULL, THREAD},
};

/* The scene. */

static void wipe(void *start, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((volatile char *)start)[i] = 0;
}

void scene_build(const struct operation *operation, bool promised, const void *director_stack_top)
{
    static const struct lull_config config = {.promises = LULL_HANDLERS_HIDE_NO_POINTERS};
    lull_shutdown();
    wipe(&roots, sizeof roots);
    wipe(&scene, sizeof scene);
    for (size_t i = 0; i < VICTIM_STACK_WORDS; i++)
        ((volatile uintptr_t *)victim.stack)[i] = 0;
    succeeds(lull_init(pool, sizeof pool, promised ? &config : NULL));
    scene.director.stack_low = machine_stack_low();
    scene.director.stack_high = director_stack_top;
    scene.director.saved_sp = (void *const *)&scene.director.stack_high;
    succeeds(lull_thread_attach(&scene.director));
    lull_thread_switch(&scene.director);
    succeeds(lull_add_root_range((const void *)&roots, sizeof roots));
    succeeds(lull_add_root_range(&scene.old_range, WORD));

    const bool moves = operation->run == grow_and_move;
    if (moves)
        roots.subject = make(scene.subject_size = SHORT);
    roots.holder = make(SHORT);
    roots.holder->child = make(SHORT);
    if (!moves) /* the subject's start bit is what ends the token */
        roots.subject = make(scene.subject_size = LONG);
    if (operation->on_full_heap)
        expect(lull_alloc_data(stats_now().free - 1), "the heap was not filled");

    victim.sp = victim.stack + VICTIM_STACK_WORDS;
    scene.victim.stack_low = victim.stack;
    scene.victim.stack_high = victim.sp;
    scene.victim.saved_sp = &victim.sp;
    succeeds(lull_thread_attach(&scene.victim));
    lull_thread_switch(&scene.victim);
}

void act_as_thread(void (*act)(void))
{
    lull_thread_switch(&scene.director);
    act();
    succeeds(lull_take_error());
    lull_thread_switch(&scene.victim);
}

static size_t check_objects(void)
{
    return check_holder_and_token() +
           (scene.subject_size ? check_cell(roots.subject, scene.subject_size) : 0) +
           (scene.has_newcomer ? check_cell(roots.newcomer, SHORT) : 0);
}

const char *scene_check(void)
{
    const size_t records = 2 * (2 * GRANULE);
    succeeds(lull_take_error());
    expect(!victim.stack[0] && !victim.stack[1], "the victim's stack overflowed");
    victim.sp = victim.stack + VICTIM_STACK_WORDS;
    lull_thread_switch(NULL);
    check_objects();
    if (!scene.failure) {
        lull_collect();
        expect(check_objects() + records == stats_now().used, "memory was lost, or counted twice");
    }
    return scene.failure;
}
