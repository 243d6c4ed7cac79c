/* Finalizers and pre-finalizers. */
#include "unit.h"
#include <lull/finalize.h>
#include <lull/keep.h>
#include <lull/weak.h>

struct file {
    struct file *peer;
    LULL_WEAK_PTR(struct node) owner;
    uintptr_t number;
};

static size_t closed[1000];
static void (*also)(struct file *file);

static void close_file(void *object)
{
    struct file *file = object;
    closed[file->number]++;
    if (also)
        also(file);
}

static const struct lull_field file_fields[] = {
    LULL_REF(struct file, peer),
    LULL_WEAK(struct file, owner),
};
static const struct lull_type file_type = {LULL_LAYOUT(struct file, file_fields),
                                           LULL_FINALIZER(close_file)};
static const struct lull_type early_type = {LULL_LAYOUT(struct file, file_fields),
                                            LULL_PREFINALIZER(close_file)};

static const struct lull_type strict_type = {LULL_LAYOUT(struct file, file_fields),
                                             LULL_FINALIZER(close_file), LULL_STRICT_FINALIZERS};
static const struct lull_type strict_early_type = {
    LULL_LAYOUT(struct file, file_fields), LULL_PREFINALIZER(close_file), LULL_STRICT_FINALIZERS};

static struct file *open_file(const struct lull_type *type, uintptr_t number)
{
    struct file *file = lull_new(type);
    CHECK(file);
    file->number = number;
    return file;
}

static size_t collect_and_finalize(void)
{
    lull_collect();
    return lull_run_finalizers(NULL, SIZE_MAX);
}

TEST(each_dead_object_is_finalized_once_even_in_a_cycle)
{
    struct file *live = keep(open_file(&file_type, 0));
    CHECK_EQ(collect_and_finalize(), 0);
    size_t used = stats_now().used;
    struct file *first = keep(open_file(&file_type, 1));
    LULL_STORE(first->peer, first);
    for (size_t i = 2; i < 1000; i++) {
        struct file *file = open_file(&file_type, i);
        LULL_STORE(file->peer, first->peer);
        LULL_STORE(first->peer, file);
    }
    drop(first);

    CHECK(!lull_finalizers_due(NULL));
    CHECK_LE(longest_marking_slice(), 2 * slice_work());
    CHECK(lull_finalizers_due(NULL) && is_filled(closed, sizeof closed, 0));
    CHECK_EQ(lull_run_finalizers(NULL, 9), 9);
    CHECK_EQ(collect_and_finalize(), 990);
    CHECK_EQ(collect_and_finalize(), 0);
    for (size_t i = 0; i < 1000; i++)
        CHECK_EQ(closed[i], i != live->number);
    CHECK_EQ(stats_now().used, used);
}

static void check_peer_and_owner(struct file *file)
{
    check_list((struct node *)file->peer, 100);
    CHECK_EQ(LULL_WEAK_GET(file->owner), sim.main.stack[1]);
}

TEST(what_a_dead_object_reaches_stays_whole_until_its_finalizer_has_run)
{
    also = check_peer_and_owner;
    struct file *file = keep(open_file(&file_type, 7));
    struct node *list = make_list((void **)&file->peer, 100);
    LULL_WEAK_SET(file->owner, make_list(&sim.main.stack[1], 1));
    drop(file);
    for (size_t i = 0; i < 50000; i++)
        memset(lull_alloc_data(24), 0, 24);
    CHECK_OK(lull_verify(NULL));
    CHECK_EQ(collect_and_finalize(), 1);
    lull_collect();
    CHECK(!is_alive(list) && !is_alive(file));
}

TEST(a_long_list_is_revived_in_short_slices)
{
    struct file *file = keep(open_file(&file_type, 7));
    struct node *list = make_list((void **)&file->peer, 3000);
    drop(file);
    CHECK_LE(longest_marking_slice(), 2 * slice_work());
    check_list(list, 3000);
}

static void look_in_the_table(struct file *file)
{
    check_list(lull_table_get((struct lull_table *)file->peer, file), 3);
}

TEST(a_table_that_only_a_dead_object_reaches_keeps_its_entries)
{
    also = look_in_the_table;
    struct file *file = keep(open_file(&file_type, 7));
    LULL_STORE(file->peer, (struct file *)lull_table_create());
    CHECK_OK(
        lull_table_put((struct lull_table *)file->peer, file, make_list(&sim.main.stack[0], 3)));
    sim.main.stack[0] = NULL;
    drop(file);
    CHECK_EQ(collect_and_finalize(), 1);
}

TEST(a_strict_object_that_another_reaches_waits_for_that_one)
{
    struct file *file = keep(open_file(&file_type, 1));
    LULL_STORE(file->peer, open_file(&strict_type, 2));
    drop(file);
    CHECK(collect_and_finalize() == 1 && closed[1] && !closed[2]);
    CHECK(collect_and_finalize() == 1 && closed[2]);
}

TEST(a_strict_object_keeps_nothing_alive_and_goes_when_its_finalizer_returns)
{
    struct file *file = keep(open_file(&strict_type, 7));
    void *held = lull_alloc(1);
    LULL_STORE(file->peer, held);
    drop(file);
    lull_collect();
    CHECK(!is_alive(held));
    for (size_t i = 0; i < 50000; i++)
        memset(lull_alloc_data(24), 0, 24);
    CHECK_OK(lull_verify(NULL));
    CHECK_EQ(collect_and_finalize(), 1);
    CHECK(closed[7] == 1 && !is_alive(file));
}

static void allocate_and_collect(struct file *file)
{
    sim_check_at_rest();
    keep(file); /* as the real stack would */
    CHECK(lull_alloc(100));
    lull_collect();
    lull_run_finalizers(NULL, SIZE_MAX);
    CHECK_EQ(closed[file->number], 1);
}

TEST(a_finalizer_runs_outside_the_lock_and_may_allocate_and_collect)
{
    also = allocate_and_collect;
    open_file(&file_type, 1);
    open_file(&file_type, 2);
    CHECK_EQ(collect_and_finalize(), 1);
    CHECK(closed[1] == 1 && closed[2] == 1);
}

TEST(each_heap_has_its_own_queue_which_only_threads_run)
{
    struct lull_heap *heap = lull_heap_create(&(struct lull_heap_config){.name = "files"});
    CHECK(lull_heap_new(heap, &file_type, 1, 0));
    CHECK_EQ(collect_and_finalize(), 0);
    CHECK(lull_finalizers_due(heap));
    AS_HANDLER(CHECK_FAILS(lull_run_finalizers(heap, 1), LULL_WRONG_CONTEXT));
    sim_switch(NULL);
    CHECK_FAILS(lull_run_finalizers(heap, 1), LULL_WRONG_CONTEXT);
    sim_switch(&sim.main);
    CHECK_EQ(lull_run_finalizers(heap, SIZE_MAX), 1);
    lull_collect();
    struct lull_heap_stats stats;
    CHECK_OK(lull_get_heap_stats(heap, &stats));
    CHECK_EQ(stats.held, 0);
}

TEST(no_finalizer_runs_on_the_newcomer_to_a_place_freed_by_hand)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 16});
        struct file *file = keep(open_file(steps % 2 ? &file_type : &early_type, 0));
        more = step_into_cycle(steps / 2);
        drop(file);
        lull_free(file);
        for (size_t i = 0; i < 300; i++)
            CHECK(lull_alloc(sizeof *file));
        CHECK_EQ(collect_and_finalize(), 0);
        CHECK(!closed[0]);
    }
}

TEST(any_one_object_can_be_given_a_finalizer_or_lose_it)
{
    struct file *plain = keep(lull_alloc(sizeof *plain));
    plain->number = 1;
    CHECK_REFUSES(lull_set_finalizer(&plain->number, close_file), LULL_INTERIOR_POINTER);
    CHECK_OK(lull_set_finalizer(plain, close_file));
    CHECK_OK(lull_set_finalizer(plain, close_file));
    CHECK_OK(lull_set_finalizer(open_file(&file_type, 2), NULL));
    CHECK_FAILS(lull_new_array(&file_type, 2), LULL_BAD_SIZE);
    drop(plain);
    CHECK_EQ(collect_and_finalize(), 1);
    CHECK_EQ(closed[1], 1);
}

static struct node *survivor;

static void come_back(struct file *file)
{
    sim.main.stack[file->number] = file;
}

TEST(an_object_that_its_finalizer_saves_lives_on)
{
    also = come_back;
    for (size_t i = 1; i <= 2; i++) {
        struct file *file = keep(open_file(i == 1 ? &file_type : &early_type, i));
        make_list((void **)&file->peer, 10);
        drop(file);
    }
    CHECK_EQ(collect_and_finalize(), 1);
    CHECK_EQ(collect_and_finalize(), 0);
    for (size_t i = 1; i <= 2; i++) {
        struct file *file = sim.main.stack[i];
        CHECK(is_alive(file) && closed[i] == 1);
        check_list((struct node *)file->peer, 10);
    }

    CHECK_OK(lull_set_finalizer(sim.main.stack[1], close_file));
    sim.main.stack[1] = NULL;
    CHECK(collect_and_finalize() == 1 && closed[1] == 2);
}

static void root_it(struct file *file)
{
    lull_root(file);
}

TEST(a_strict_finalizer_that_roots_its_object_stops_the_program)
{
    also = root_it;
    open_file(&strict_type, 1);
    CHECK_PANICS(collect_and_finalize(), "LULL_STRICT_FINALIZERS");
}

static jmp_buf protected_call;

static void raise_an_error(struct file *file)
{
    (void)file;
    longjmp(protected_call, 1);
}

TEST(a_finalizer_may_leave_by_longjmp)
{
    open_file(&file_type, 0);
    collect_and_finalize();
    lull_collect();
    const size_t used = stats_now().used;

    also = raise_an_error;
    for (size_t i = 1; i <= 20; i++)
        open_file(i % 2 ? &file_type : &strict_type, i);
    lull_collect();
    (void)setjmp(protected_call);
    lull_run_finalizers(NULL, SIZE_MAX);
    for (size_t i = 1; i <= 20; i++)
        CHECK_EQ(closed[i], 1);
    lull_collect();
    CHECK(stats_now().used == used && !lull_barrier_on);
}

static void free_the_peer(struct file *file)
{
    lull_free(file->peer);
    CHECK_ERROR(LULL_OK);
}

TEST(an_object_that_is_freed_while_it_is_due_is_not_finalized)
{
    also = free_the_peer;
    struct file *one = keep(open_file(&file_type, 1));
    LULL_STORE(one->peer, open_file(&file_type, 2));
    LULL_STORE(one->peer->peer, one);
    drop(one);
    CHECK(collect_and_finalize() == 1 && !lull_finalizers_due(NULL));
}

TEST(a_resized_object_keeps_its_finalizers)
{
    struct file *file = keep(lull_alloc(sizeof *file));
    file->number = 1;
    CHECK_OK(lull_set_finalizer(file, close_file));
    CHECK_OK(lull_set_prefinalizer(file, close_file));
    struct file *moved = keep(lull_realloc(file, 1000));
    drop(file);
    CHECK(moved != file && !collect_and_finalize());
    drop(moved);
    CHECK(collect_and_finalize() == 1 && closed[1] == 2);
}

TEST(one_collection_reclaims_what_a_prefinalizer_was_shown)
{
    struct file *file = open_file(&early_type, 1);
    lull_collect();
    CHECK(closed[1] == 1 && !is_alive(file));
}

static void read_the_peer(struct file *file)
{
    CHECK(sim.held[LULL_HOLD_THREADS] && lull_current_phase() == LULL_CLEARING);
    CHECK(is_alive(file->peer) && file->peer->peer == file);
    CHECK_FAILS(lull_alloc(1), LULL_IN_CALLBACK);
    CHECK_EQ(LULL_WEAK_GET(file->owner), survivor);
    CHECK_OK(lull_unroot(survivor));
}

TEST(prefinalizers_find_the_garbage_whole_and_run_one_in_a_slice)
{
    survivor = lull_new(&node_type);
    struct file *files[2];
    for (size_t i = 0; i < 2; i++) {
        CHECK_OK(lull_root(survivor));
        files[i] = keep(open_file(&strict_early_type, i));
        LULL_WEAK_SET(files[i]->owner, survivor);
    }
    LULL_STORE(files[0]->peer, files[1]);
    LULL_STORE(files[1]->peer, files[0]);
    drop(files[0]);
    drop(files[1]);
    also = read_the_peer;
    step_until(LULL_CLEARING);
    while (!closed[0] && !closed[1])
        lull_step();
    CHECK_EQ(closed[0] + closed[1], 1);
    step_until(LULL_RESTING);
    CHECK(closed[0] == 1 && closed[1] == 1 && !is_alive(files[0]) && !lull_is_rooted(survivor));
}

static struct lull_weak *handle;

static void find_weak_references_cleared(struct file *file)
{
    CHECK(!lull_weak_get(handle) && !LULL_WEAK_GET(file->owner));
}

TEST(weak_references_are_cleared_before_a_finalizer_runs)
{
    also = find_weak_references_cleared;
    struct file *file = keep(open_file(&file_type, 0));
    handle = lull_weak_create(file);
    LULL_WEAK_SET(file->owner, lull_new(&node_type));
    drop(file);
    CHECK_EQ(collect_and_finalize(), 1);
}

static bool finalize_for_room(size_t size, lull_status why, void *arg)
{
    (void)size, (void)why, (void)arg;
    return lull_run_finalizers(NULL, SIZE_MAX);
}

TEST(an_out_of_memory_handler_can_make_room_by_finalizing)
{
    sim_start(32 * KIB, &(struct lull_config){.out_of_memory = finalize_for_room});
    for (size_t i = 0; i < 5000; i++) {
        struct file *file = keep(lull_alloc(sizeof *file));
        CHECK_OK(lull_set_finalizer(file, close_file));
        drop(file);
    }
    collect_and_finalize();
    CHECK_EQ(closed[0], 5000);
}
