/* Weak references, finalizers and roots. */
#include "rig.h"
#include <lull/finalize.h>
#include <lull/keep.h>
#include <lull/weak.h>
#include <stdio.h>

enum {
    SLOTS = 64,
    MOST_MORTALS = 2000
};

struct mortal {
    atomic_bool ended;
    struct mortal *self; /* hidden from the collector by the layout */
};

static atomic_size_t made, ended;

static void end_mortal(void *object)
{
    struct mortal *mortal = object;
    CHECK(mortal->self == mortal);
    CHECK(!atomic_exchange_explicit(&mortal->ended, true, memory_order_relaxed));
    atomic_fetch_add_explicit(&ended, 1, memory_order_relaxed);
}

static const struct lull_type mortal_type = {LULL_LEAF(struct mortal), LULL_FINALIZER(end_mortal)};

static struct mortal *new_mortal(const struct lull_type *type)
{
    struct mortal *mortal = lull_new(type);
    CHECK(mortal);
    mortal->self = mortal;
    atomic_fetch_add_explicit(&made, 1, memory_order_relaxed);
    return mortal;
}

/* No collection gives back the memory of those that wait for their finalizers. */
static bool has_room_for_mortals(void)
{
    size_t gone = atomic_load_explicit(&ended, memory_order_relaxed);
    return atomic_load_explicit(&made, memory_order_relaxed) < gone + MOST_MORTALS;
}

static bool lives(const struct mortal *mortal)
{
    return lull_base(mortal) == mortal && mortal->self == mortal &&
           !atomic_load_explicit(&mortal->ended, memory_order_relaxed);
}

/* A stale word on this stack may keep a few. */
static void check_that_all_end(void)
{
    lull_collect();
    lull_run_finalizers(NULL, SIZE_MAX);
    CHECK(made && ended <= made && made - ended < 8);
}

struct watcher {
    LULL_WEAK_PTR(struct mortal) target;
};

static const struct lull_field watcher_fields[] = {LULL_WEAK(struct watcher, target)};
static const struct lull_type watcher_type = {LULL_LAYOUT(struct watcher, watcher_fields)};
static struct watcher *watchers;

static void check_weak_read(const struct mortal *target)
{
    lull_run_finalizers(NULL, 4);
    CHECK(!target || lives(target));
}

static void read_weak_fields(unsigned worker, size_t count)
{
    struct watcher *watcher = &watchers[count * (2 * worker + 1) % SLOTS];
    check_weak_read(LULL_WEAK_GET(watcher->target));
    if (count % 3 == 0 && has_room_for_mortals())
        LULL_WEAK_SET(watcher->target, new_mortal(&mortal_type));
}

TEST(a_weak_field_never_gives_a_dead_object)
{
    LULL_STORE(watchers, lull_new_array(&watcher_type, SLOTS));
    crew_run(read_weak_fields);
    check_that_all_end();
    CHECK(!LULL_WEAK_GET(watchers[0].target) || !LULL_WEAK_GET(watchers[1].target));
}

static void read_weak_handles(unsigned worker, size_t count)
{
    static struct lull_weak *handles[WORKERS][SLOTS];
    struct lull_weak **handle = &handles[worker][count % SLOTS];
    struct mortal *target = lull_weak_get(*handle);
    check_weak_read(target);
    if ((!target || count % 3 == 0) && has_room_for_mortals()) {
        lull_weak_release(*handle);
        CHECK((*handle = lull_weak_create(new_mortal(&mortal_type))));
    }
}

TEST(a_weak_handle_never_gives_a_dead_object)
{
    crew_run(read_weak_handles);
    check_that_all_end();
}

static struct lull_table *table;

/* Only the table leads from a key to its value, and from that to the next. */
static void chain_through_table(unsigned worker, size_t count)
{
    static struct cell *keys[WORKERS][8];
    struct cell **key = &keys[worker][count % 8];
    if (*key) {
        struct cell *value = lull_table_get(table, *key);
        CHECK(is_cell(value, count - 8) && is_cell(lull_table_get(table, value), count - 8));
    }
    LULL_STORE(*key, new_cell(count));
    struct cell *value = new_cell(count);
    CHECK_OK(lull_table_put(table, *key, value));
    CHECK_OK(lull_table_put(table, value, new_cell(count)));
}

TEST(a_weak_table_keeps_the_values_of_live_keys_only)
{
    LULL_STORE(table, lull_table_create());
    crew_run(chain_through_table);
    lull_collect();
    CHECK(lull_table_count(table) < 2 * WORKERS * 8 + 8);
}

static _Thread_local struct cell *holder;

static void end_and_return(void *object)
{
    const struct mortal *last = (const struct mortal *)holder->next;
    CHECK(!last || (lull_base(last) == last && last->self == last));
    end_mortal(object);
    LULL_STORE(holder->next, object);
}

static void finalize_anywhere(unsigned worker, size_t count)
{
    static const struct lull_type type = {LULL_LEAF(struct mortal), LULL_FINALIZER(end_and_return)};
    (void)worker;
    if (!count)
        CHECK_OK(lull_root(holder = new_cell(0)));
    if (has_room_for_mortals())
        new_mortal(&type);
    if (lull_finalizers_due(NULL))
        lull_run_finalizers(NULL, 3);
}

TEST(each_finalizer_runs_once_and_may_keep_its_object)
{
    crew_run(finalize_anywhere);
    CHECK_OK(lull_root(holder = new_cell(0)));
    check_that_all_end();
}

static void make_prefinalized(unsigned worker, size_t count)
{
    static const struct lull_type type = {LULL_LEAF(struct mortal), LULL_PREFINALIZER(end_mortal)};
    (void)worker;
    struct mortal *mortal = new_mortal(&type);
    struct cell *cell = new_cell(count);
    LULL_STORE(cell->next, cell);
    CHECK(cell->next == cell && lives(mortal));
}

TEST(each_prefinalizer_runs_once_and_disturbs_no_store)
{
    crew_run(make_prefinalized);
    check_that_all_end();
}

/* The complement keeps nothing alive. */
static void root_and_hide(unsigned worker, size_t count)
{
    static uintptr_t hidden[WORKERS][SLOTS];
    uintptr_t *slot = &hidden[worker][count % SLOTS];
    if (*slot) {
        CHECK(is_cell((struct cell *)~*slot, count - SLOTS));
        CHECK_OK((count % 2 ? lull_unpin : lull_unroot)((struct cell *)~*slot));
    }
    struct cell *cell = new_cell(count);
    CHECK_OK((count % 2 ? lull_pin : lull_root)(cell));
    *slot = ~(uintptr_t)cell;
}

TEST(rooted_and_pinned_objects_live)
{
    crew_run(root_and_hide);
}

static struct cell **provided; /* in raw pages, which no scan sees */

static bool provide(const void *arg, size_t *cursor, struct lull_tracer *tracer)
{
    (void)arg;
    while (*cursor < (size_t)WORKERS * SLOTS) {
        if (!lull_visit(tracer, LOAD(provided[(*cursor)++])))
            return false;
    }
    return true;
}

static void replace_provided(unsigned worker, size_t count)
{
    struct cell **slot = &provided[(size_t)worker * SLOTS + count % SLOTS];
    CHECK(count < SLOTS || is_cell(*slot, count - SLOTS));
    LULL_STORE(*slot, new_cell(count));
}

TEST(a_provider_is_asked_beside_the_threads)
{
    static struct lull_provider provider = {.trace = provide, .guarded = true};
    CHECK((provided = lull_alloc_pages(1, 0, NULL)));
    for (size_t i = 0; i < (size_t)WORKERS * SLOTS; i++)
        provided[i] = NULL;
    CHECK_OK(lull_add_provider(&provider));
    crew_run(replace_provided);
}
