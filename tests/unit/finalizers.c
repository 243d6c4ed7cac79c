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

TEST(a_queued_object_is_not_reused_and_keeps_nothing_alive)
{
    struct file *file = keep(open_file(&file_type, 7));
    void *held = lull_alloc(1);
    LULL_STORE(file->peer, held);
    drop(file);
    lull_collect();
    CHECK(!is_alive(held));
    for (size_t i = 0; i < 50000; i++)
        memset(lull_alloc_data(24), 0, 24);
    CHECK_OK(lull_verify(NULL));
    CHECK_EQ(collect_and_finalize(), 1);
    CHECK_EQ(closed[7], 1);
}

static void allocate_and_collect(struct file *file)
{
    sim_check_at_rest();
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

static void try_to_come_back(struct file *file)
{
    LULL_STORE(file->peer, file);
    CHECK_ERROR(LULL_OK);
    LULL_STORE(survivor->other, file);
    CHECK_ERROR(LULL_RESURRECTED);
    CHECK(!survivor->other && sim_logged("LULL_RESURRECTED"));
    CHECK_REFUSES(lull_root(file), LULL_RESURRECTED);
    CHECK_REFUSES(lull_set_finalizer(file, close_file), LULL_RESURRECTED);
    CHECK_FAILS(lull_weak_create(file), LULL_RESURRECTED);
    LULL_STORE(survivor->other, survivor);
    CHECK_EQ(survivor->other, survivor);
}

TEST(a_resurrection_is_named_and_undone)
{
    also = try_to_come_back;
    survivor = keep(lull_new(&node_type));
    open_file(&file_type, 1);
    open_file(&early_type, 2);
    CHECK_EQ(collect_and_finalize(), 1);
    CHECK(closed[1] && closed[2] && !lull_barrier_on);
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
        files[i] = keep(open_file(&early_type, i));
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
