/* The operations that keep objects alive in other ways, or let them go: copies, counted roots,
 * providers, weak references, tables, finalizers and foreign heaps. */
#include "cast.h"
#include "peek.h"

#include <lull/finalize.h>
#include <lull/foreign.h>
#include <lull/keep.h>
#include <lull/store.h>
#include <lull/weak.h>

#define BEFORE_AND_IN_MARKING (IN(RESTING) | IN(FIRST_ROUND) | WHEN(STRICT, IN(SECOND_ROUND)))

struct foreign {
    struct cell *volatile ref;
    bool marked;
};

struct holder {
    LULL_WEAK_PTR(struct cell) weak;
    struct foreign *foreign;
};

/* None of this is scanned, unless through the provider or the foreign heap. */
static struct {
    struct holder *holder;
    struct lull_weak *handle;
    struct lull_table *table;
    struct lull_group *group;
    struct cell *volatile provided;
    struct foreign foreign;
    struct foreign *volatile foreign_root;
    unsigned finalized;
    unsigned prefinalized;
} life;

static bool trace_provided(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    (void)holder;
    (void)cursor;
    lull_visit(tracer, life.provided);
    return true;
}

static void foreign_begin(void *unused)
{
    (void)unused;
    life.foreign.marked = false;
}

static void foreign_shade(void *unused, void *object)
{
    (void)unused;
    ((struct foreign *)object)->marked = true;
}

static bool foreign_mark(void *unused, size_t *cursor, struct lull_tracer *tracer)
{
    (void)unused;
    (void)cursor;
    life.foreign.marked |= life.foreign_root != NULL;
    if (life.foreign.marked)
        lull_visit(tracer, life.foreign.ref);
    return true;
}

static void foreign_end(void *unused)
{
    (void)unused;
    expect(life.foreign.marked, "a live foreign object was left unmarked");
}

static struct lull_provider provider = {.trace = trace_provided};
static struct lull_foreign_heap foreign_heap = {
    .begin = foreign_begin, .shade = foreign_shade, .mark = foreign_mark, .end = foreign_end};

static const struct lull_field holder_fields[] = {
    LULL_WEAK(struct holder, weak),
    LULL_FOREIGN(struct holder, foreign, &foreign_heap),
};
static const struct lull_type holder_type = {LULL_LAYOUT(struct holder, holder_fields)};

static struct cell *volatile *guarded_slots(void)
{
    return scene.guarded.place[LONG_TYPED][1].slot;
}

static void move_out_of_white_object(void)
{
    struct cell *subject = take_gift();
    abandon(SUBJECT);
    succeeds(lull_move((void *)guarded_slots(), (void *)subject->slot, sizeof subject->slot));
}

static void shift_over_itself(void)
{
    struct cell *volatile *slots = guarded_slots();
    store(&slots[2], take_gift());
    succeeds(lull_move((void *)slots, (void *)(slots + 1), 2 * sizeof *slots));
}

static void exchange(void)
{
    expect(!LULL_EXCHANGE(scene.guarded.result, take_gift()), "an empty slot gave a pointer");
}

static void compare_and_swap(void)
{
    expect(LULL_COMPARE_AND_SWAP(scene.guarded.result, NULL, take_gift()), "the swap was refused");
}

static void make_group(void)
{
    life.group = lull_group_create();
    succeeds(lull_root_in(life.group, make(SUBJECT, AS_DATA, 1)));
}

static void root_and_release(void)
{
    succeeds(lull_root(take_gift()));
    abandon(SUBJECT);
    lull_group_release(life.group);
}

static void add_provider(void)
{
    struct cell *volatile gift = take_gift();
    life.provided = gift;
    succeeds(lull_add_provider(&provider));
    (void)gift;
}

static void make_holder(void)
{
    life.holder = lull_new(&holder_type);
    store(&scene.guarded.holder, (struct cell *)life.holder);
}

/* The subject and its child are garbage, unless a weak read finds them in time. */
static void make_weak_subject(void)
{
    make_holder();
    struct cell *subject = make(SUBJECT, AS_TYPED, 1);
    store(&subject->slot[0], make(CHILD_OF_RESULT, AS_DATA, 1));
    LULL_WEAK_SET(life.holder->weak, subject);
    life.handle = lull_weak_create(subject);
    abandon(SUBJECT);
    abandon(CHILD_OF_RESULT);
}

static void keep_if_found(struct cell *subject)
{
    if (subject) {
        revive(SUBJECT);
        revive(CHILD_OF_RESULT);
        store(&scene.guarded.subject, subject);
    }
}

static void read_weak_field(void)
{
    keep_if_found(LULL_WEAK_GET(life.holder->weak));
}

static void read_weak_handle(void)
{
    keep_if_found(lull_weak_get(life.handle));
}

static void check_weak_references(void)
{
    expect(LULL_WEAK_GET(life.holder->weak) == scene.guarded.subject &&
               lull_weak_get(life.handle) == scene.guarded.subject,
           "a weak reference outlived its target, or broke early");
}

static void refer_weakly_to_gift(void)
{
    make_holder();
    struct cell *gift = take_gift();
    LULL_WEAK_SET(life.holder->weak, gift);
    life.handle = lull_weak_create(gift);
    abandon(GIFT);
    abandon(CHILD_OF_GIFT);
}

static void make_table(void)
{
    life.table = lull_table_create();
    store(&scene.guarded.table, (struct cell *)life.table);
}

static void put_and_remove(void)
{
    const struct cell *key = scene.guarded.place[SHORT_PLAIN];
    succeeds(lull_table_put(life.table, key, take_gift()));
    store(&scene.guarded.result, lull_table_remove(life.table, key));
}

static void put_under_white_key(void)
{
    struct cell *key = take_gift();
    succeeds(lull_table_put(life.table, key, make(RESULT, AS_DATA, 1)));
    store(&scene.guarded.result, key);
}

static void finalize(void *object)
{
    expect(is_stamped(object, FINALIZED, 1), "a finalizer's object was overwritten");
    expect(lull_alloc_data(1), "a finalizer could not allocate");
    life.finalized++;
}

static void prefinalize(void *object)
{
    expect(is_stamped(object, FINALIZED, 1), "a pre-finalizer's object was overwritten");
    life.prefinalized++;
}

static void make_finalizable(void)
{
    struct cell *object = make(FINALIZED, AS_PLAIN, 1);
    life.finalized = life.prefinalized = 0;
    succeeds(lull_set_prefinalizer(object, prefinalize));
    succeeds(lull_set_finalizer(object, finalize));
    disown(FINALIZED);
}

static void make_finalizer_due(void)
{
    make_finalizable();
    OFFSTAGE(lull_collect());
}

static void run_finalizers(void)
{
    lull_run_finalizers(NULL, SIZE_MAX);
}

static void check_finalized_once(void)
{
    lull_thread_switch(&scene.rival);
    run_finalizers();
    expect(life.finalized == 1 && life.prefinalized == 1, "a finalizer did not run just once");
}

static void make_foreign_heap(void)
{
    life.foreign.ref = NULL;
    life.foreign_root = &life.foreign;
    succeeds(lull_add_foreign_heap(&foreign_heap));
}

static void make_foreign_heap_and_holder(void)
{
    make_foreign_heap();
    make_holder();
}

/* The gift ends up behind a foreign object, which ends up behind one of Lull's. */
static void link_both_heaps(void)
{
    store(&life.foreign.ref, take_gift());
    succeeds(LULL_STORE_FOREIGN(&foreign_heap, life.holder->foreign, life.foreign_root));
    life.foreign_root = NULL;
}

/* Of the table's keys, a token comes to life late, and the finalizable object is dead. */
static void make_everything(void)
{
    make_weak_subject();
    make_finalizable();
    make_table();
    succeeds(lull_table_put(life.table, *home_of(FIRST_TOKEN), make(RESULT, AS_DATA, 1)));
    succeeds(lull_table_put(life.table, lull_alloc_data(1), life.table));
    make_foreign_heap();
    life.provided = NULL;
    succeeds(lull_add_provider(&provider));
}

static void check_everything(void)
{
    check_weak_references();
    check_finalized_once();
    expect(lull_table_count(life.table) == 1, "a table has the wrong entries");
}

static void read_both_weakly(void)
{
    struct cell *by_field = LULL_WEAK_GET(life.holder->weak);
    expect(by_field == lull_weak_get(life.handle), "two weak references disagree");
    keep_if_found(by_field);
}

static void thread_reads_and_finalizes(void)
{
    lull_thread_switch(&scene.rival);
    read_both_weakly();
    run_finalizers();
}

static void thread_moves_out_of_the_heap(void)
{
    lull_thread_switch(&scene.rival);
    assign(&life.provided, *home_of(FIRST_TOKEN));
    assign(home_of(FIRST_TOKEN), NULL);
    store(&life.foreign.ref, take_gift());
}

/* With no token to find, the next round is clean. */
static void drop_tokens_and_idle(void)
{
    for (int token = FIRST_TOKEN; token <= GIFT; token++)
        *home_of(token) = NULL;
    for (int name = FIRST_TOKEN; name < SUBJECT; name++)
        abandon(name);
    idle();
}

/* No barrier sees the pointer after the read. */
static void thread_reads_into_own_stack(void)
{
    lull_thread_switch(&scene.rival);
    scene.rival_context[0] = LULL_WEAK_GET(life.holder->weak);
    if (scene.rival_context[0]) {
        revive(SUBJECT);
        revive(CHILD_OF_RESULT);
    }
}

static const struct adversary quiet_weak_reader[] = {
    {"a thread reads a weak reference into its stack", thread_reads_into_own_stack, false},
    {0},
};

static const struct adversary weak_readers[] = {
    {"a handler reads weak references", read_both_weakly, true},
    {"a thread moves pointers to a provider and a foreign heap", thread_moves_out_of_the_heap,
     false},
    {"a thread reads weak references and runs finalizers", thread_reads_and_finalizes, false},
    {0},
};

const struct operation lifetime_operations[] = {
    {"move", move_out_of_white_object, BEFORE_AND_IN_MARKING, .furnish = hide_subject_with_gift},
    {"move-overlapping", shift_over_itself, .states = IN(RESTING) | IN(FIRST_ROUND)},
    {"exchange", exchange, .states = BEFORE_AND_IN_MARKING},
    {"compare-and-swap", compare_and_swap, .states = IN(RESTING) | IN(FIRST_ROUND)},
    {"root", root_and_release, IN(FIRST_ROUND) | WHEN(STRICT, IN(SECOND_ROUND)),
     .furnish = make_group},
    {"add-provider", add_provider, .states = BEFORE_AND_IN_MARKING},
    {"weak-field", read_weak_field, BEFORE_AND_IN_MARKING | IN(UNSWEPT),
     .furnish = make_weak_subject, .check = check_weak_references},
    {"weak-handle", read_weak_handle, BEFORE_AND_IN_MARKING | IN(UNSWEPT),
     .furnish = make_weak_subject, .check = check_weak_references},
    {"weak-create", refer_weakly_to_gift, IN(FIRST_ROUND), .check = check_weak_references},
    {"table-value", put_and_remove, IN(FIRST_ROUND), .furnish = make_table},
    {"table-key", put_under_white_key, WHEN(STRICT, IN(SECOND_ROUND)), .furnish = make_table},
    {"set-finalizer", make_finalizable, IN(FIRST_ROUND), .check = check_finalized_once},
    {"run-finalizers", run_finalizers, IN(RESTING) | IN(FIRST_ROUND), .furnish = make_finalizer_due,
     .check = check_finalized_once},
    {"foreign", link_both_heaps, BEFORE_AND_IN_MARKING, .furnish = make_foreign_heap_and_holder},
    {"idle-with-weak", drop_tokens_and_idle, WHEN(STRICT, IN(EVADED)), .from_idle = true,
     .repeats = true, .furnish = make_weak_subject, .cast = quiet_weak_reader},
    {"idle-with-everything", idle, IN(RESTING) | WHEN(STRICT, IN(EVADED)), .from_idle = true,
     .repeats = true, .furnish = make_everything, .check = check_everything, .cast = weak_readers},
    {0},
};
