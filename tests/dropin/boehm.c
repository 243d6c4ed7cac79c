/* Passes against Boehm's library and against lull-gc. Both are conservative, so where a test needs
 * objects to die it makes many, and asks that most do. What must live, it asks of every one. */
#include "../support/tap.h"
#include <errno.h>
#include <gc.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum {
    MANY = 200,
    MOST = MANY * 9 / 10,
    MIB = 1 << 20
};

struct node {
    struct node *next;
    size_t number;
    int *finalized;
};

static GC_hidden_pointer watched[MANY];
static int first_deaths[MANY], second_deaths[MANY];
static void *volatile kept[MANY];

static void collect(void)
{
    scrub_stack();
    GC_gcollect();
}

/* Reuses whatever has been freed. */
static void churn(void)
{
    for (size_t i = 0; i < 20000; i++)
        memset(GC_MALLOC(8 + i % 64), 0x55, 8 + i % 64);
}

static NOINLINE void for_each(void (*make)(size_t i))
{
    memset(first_deaths, 0, sizeof first_deaths);
    memset(second_deaths, 0, sizeof second_deaths);
    for (size_t i = 0; i < MANY; i++)
        make(i);
}

static struct node *watch(size_t i, struct node *node)
{
    node->number = i;
    watched[i] = GC_HIDE_POINTER(node);
    CHECK(GC_general_register_disappearing_link((void **)&watched[i], node) != GC_NO_MEMORY);
    return node;
}

static size_t vanished(void)
{
    size_t count = 0;
    for (size_t i = 0; i < MANY; i++)
        count += !watched[i];
    return count;
}

static int total(const int *deaths)
{
    int sum = 0;
    for (size_t i = 0; i < MANY; i++) {
        CHECK(deaths[i] <= 1);
        sum += deaths[i];
    }
    return sum;
}

static void let_go(void)
{
    for (size_t i = 0; i < MANY; i++)
        kept[i] = NULL;
    collect();
}

static void objects_are_zeroed_aligned_and_found(void)
{
    for (size_t size = 0; size < 70000; size += size / 2 + 1) {
        unsigned char *object = GC_MALLOC(size);
        CHECK((GC_word)object % (2 * sizeof(void *)) == 0 && GC_size(object) >= size);
        CHECK(GC_base(object + size / 2) == object && GC_base(object + size) == object);
        CHECK(GC_is_heap_ptr(object));
        for (size_t i = 0; i < size; i++)
            CHECK(!object[i]);
        memset(object, 0xff, size);
        GC_FREE(object);
    }
    CHECK(!GC_base(watched) && !GC_is_heap_ptr(watched));
    GC_FREE(NULL);

    void *aligned = NULL;
    for (size_t alignment = sizeof(void *); alignment <= 4096; alignment *= 2) {
        CHECK((GC_word)GC_memalign(alignment, 40) % alignment == 0);
        CHECK(!GC_posix_memalign(&aligned, alignment, 40) && (GC_word)aligned % alignment == 0);
    }
    CHECK(GC_posix_memalign(&aligned, 24, 40) == EINVAL);
    CHECK(!strcmp(GC_STRDUP("lull"), "lull") && !strcmp(GC_STRNDUP("lullaby", 4), "lull"));
    CHECK(!GC_strdup(NULL));
}

static void keep_by_the_end(size_t i)
{
    kept[i] = (char *)watch(i, GC_MALLOC(32 + i)) + 32 + i;
}

static void a_pointer_just_past_the_end_keeps_an_object(void)
{
    for_each(keep_by_the_end);
    collect();
    CHECK(vanished() == 0);
    let_go();
    CHECK(vanished() >= MOST);
}

static void keep_in_grown_atomic(size_t i)
{
    void **holder = GC_REALLOC(GC_MALLOC_ATOMIC(8), 500);
    *holder = watch(i, GC_NEW(struct node));
    kept[i] = holder;
}

static void an_atomic_object_keeps_nothing_even_after_realloc(void)
{
    for_each(keep_in_grown_atomic);
    collect();
    CHECK(vanished() >= MOST);
}

static void realloc_keeps_contents_and_zeroes_the_rest(void)
{
    char *text = GC_REALLOC(NULL, 100);
    memset(text, 'a', 100);
    text = GC_REALLOC(GC_REALLOC(text, 90), 9000);
    CHECK(strlen(text) == 90 && !text[95] && !text[8999]);
    CHECK(!GC_REALLOC(text, 0));
}

static GC_hidden_pointer holders[MANY];

static void keep_in_uncollectable(size_t i)
{
    void **holder = GC_REALLOC(GC_NEW_UNCOLLECTABLE(void *), 300);
    *holder = watch(i, GC_NEW(struct node));
    holders[i] = GC_HIDE_POINTER(holder);
}

static void free_holder(size_t i)
{
    GC_FREE(GC_REVEAL_POINTER(holders[i]));
}

static void an_uncollectable_object_is_a_root_until_it_is_freed(void)
{
    for_each(keep_in_uncollectable);
    collect();
    CHECK(vanished() == 0);
    for_each(free_holder);
    collect();
    CHECK(vanished() >= MOST);
}

static void keep_in_atomic_uncollectable(size_t i)
{
    void **holder = GC_REALLOC(GC_MALLOC_ATOMIC_UNCOLLECTABLE(2 * sizeof *holder), 300);
    holder[0] = watch(i, GC_NEW(struct node));
    holder[1] = &watched[i];
    holders[i] = GC_HIDE_POINTER(holder);
}

static void an_atomic_uncollectable_object_stays_and_keeps_nothing(void)
{
    for_each(keep_in_atomic_uncollectable);
    collect();
    churn();
    CHECK(vanished() >= MOST);
    for (size_t i = 0; i < MANY; i++)
        CHECK(((void **)GC_REVEAL_POINTER(holders[i]))[1] == &watched[i]);
    for_each(free_holder);
}

static void keep_pages_by_the_end(size_t i)
{
    kept[i] = (char *)watch(i, GC_memalign(4096, 4096)) + 4096;
    GC_memalign(4096, 4096);
}

static void a_pointer_just_past_the_end_keeps_whole_pages_too(void)
{
    for_each(keep_pages_by_the_end);
    collect();
    CHECK(vanished() == 0);
    let_go();
}

static void **outside;

static void keep_outside(size_t i)
{
    outside[i] = watch(i, GC_NEW(struct node));
}

static void roots_can_be_added_and_removed(void)
{
    outside = calloc(MANY + 2, sizeof *outside);
    GC_add_roots(outside, outside + MANY);
    for_each(keep_outside);
    GC_remove_roots(outside, outside + MANY / 2);
    collect();
    CHECK(vanished() == 0);
    GC_remove_roots(outside, outside + MANY + 2);
    collect();
    CHECK(vanished() >= MOST);
    free(outside);
}

static void drop(size_t i)
{
    watch(i, GC_NEW(struct node));
}

static void nothing_is_collected_while_disabled(void)
{
    GC_disable();
    GC_disable();
    GC_enable();
    for_each(drop);
    GC_word before = GC_get_gc_no();
    for (size_t i = 0; i < 40; i++)
        CHECK(GC_MALLOC_ATOMIC(MIB / 8));
    collect();
    CHECK(GC_is_disabled() && GC_get_gc_no() == before && vanished() == 0);
    GC_enable();
    collect();
    CHECK(!GC_is_disabled() && GC_get_gc_no() > before && vanished() >= MOST);
}

/* Its data is an object that nothing else points to. */
static void count_death(void *object, void *data)
{
    const struct node *node = object;
    CHECK(!data || *(size_t *)data == node->number);
    CHECK(!node->next || node->next->number == node->number);
    node->finalized[node->number]++;
}

static struct node *mortal(size_t i, int *deaths, struct node *next)
{
    struct node *node = GC_NEW(struct node);
    size_t *data = GC_NEW(size_t);
    *node = (struct node){next, *data = i, deaths};
    GC_REGISTER_FINALIZER(node, count_death, data, NULL, NULL);
    return node;
}

/* With an object between them that has no finalizer. */
static void drop_pair(size_t i)
{
    struct node *between = GC_NEW(struct node);
    *between = (struct node){mortal(i, second_deaths, NULL), i, NULL};
    mortal(i, first_deaths, between);
}

/* Leaves no finalizer of an earlier test to run in the next. */
static void drain(void)
{
    for (int i = 0; i < 3; i++)
        let_go();
}

static void what_an_object_points_to_is_finalized_a_cycle_later(void)
{
    for_each(drop_pair);
    collect();
    CHECK(total(first_deaths) >= MOST && total(second_deaths) == 0);
    churn();
    collect();
    CHECK(total(second_deaths) >= MOST);
    for (size_t i = 0; i < MANY; i++)
        CHECK(second_deaths[i] <= first_deaths[i]);
    drain();
}

static struct node *loop(size_t i, int *deaths)
{
    struct node *node = mortal(i, deaths, NULL);
    return node->next = node;
}

static void drop_loops(size_t i)
{
    holders[i] = GC_HIDE_POINTER(loop(i, first_deaths));
    GC_REGISTER_FINALIZER_IGNORE_SELF(loop(i, second_deaths), count_death, NULL, NULL, NULL);
}

static void unregister_finalizer(size_t i)
{
    GC_finalization_proc function = NULL;
    void *data = NULL;
    GC_REGISTER_FINALIZER(GC_REVEAL_POINTER(holders[i]), NULL, NULL, &function, &data);
    CHECK(function == count_death && data && *(size_t *)data == i);
}

static void a_loop_is_finalized_only_if_it_ignores_itself(void)
{
    for_each(drop_loops);
    collect();
    CHECK(total(first_deaths) == 0 && total(second_deaths) >= MOST);
    drain();
    for_each(unregister_finalizer);
}

static void drop_unordered_ring(size_t i)
{
    struct node *first = mortal(i, first_deaths, NULL);
    first->next = mortal(i, second_deaths, first);
    GC_REGISTER_FINALIZER_NO_ORDER(first, count_death, NULL, NULL, NULL);
    GC_REGISTER_FINALIZER_NO_ORDER(first->next, count_death, NULL, NULL, NULL);
}

static void without_order_a_ring_is_finalized_at_once(void)
{
    for_each(drop_unordered_ring);
    collect();
    CHECK(total(first_deaths) >= MOST && total(second_deaths) >= MOST);
    drain();
}

static void resurrect(void *object, void *data)
{
    count_death(object, data);
    kept[((struct node *)object)->number] = object;
}

static void drop_phoenix(size_t i)
{
    struct node *child = GC_NEW(struct node);
    child->number = i;
    struct node *node = watch(i, mortal(i, first_deaths, child));
    GC_REGISTER_FINALIZER_NO_ORDER(node, resurrect, NULL, NULL, NULL);
    holders[i] = GC_HIDE_POINTER(node);
    CHECK(GC_register_long_link((void **)&holders[i], node) == GC_SUCCESS);
}

static void a_finalizer_can_resurrect_which_only_a_long_link_survives(void)
{
    for_each(drop_phoenix);
    collect();
    CHECK(total(first_deaths) >= MOST && vanished() >= MOST);
    churn();
    collect();
    churn();
    for (size_t i = 0; i < MANY; i++)
        CHECK(holders[i] && (!kept[i] || ((struct node *)kept[i])->next->number == i));
    drain();
    size_t broken = 0;
    for (size_t i = 0; i < MANY; i++)
        broken += !holders[i] && !GC_unregister_long_link((void **)&holders[i]);
    CHECK(broken >= MOST);
}

static int notices;

static void notice(void)
{
    notices++;
}

#ifdef LULL_GC_H
static jmp_buf landing;
static bool may_leave = true;

static void count_and_leave(void *object, void *data)
{
    count_death(object, data);
    if (may_leave)
        longjmp(landing, 1);
}

static void make_leaver(size_t i)
{
    GC_REGISTER_FINALIZER(mortal(i, first_deaths, NULL), count_and_leave, NULL, NULL, NULL);
}

static void a_finalizer_may_leave_by_longjmp(void)
{
    static int rounds;
    drain();
    GC_disable();
    for_each(make_leaver);
    GC_enable();
    (void)setjmp(landing);
    while (total(first_deaths) < MOST && rounds++ < 100 * MANY)
        collect();
    CHECK(total(first_deaths) >= MOST);
    may_leave = false;
    drain();
}
#endif

static void finalizers_can_wait_to_be_asked_for(void)
{
    GC_set_finalize_on_demand(1);
    GC_set_finalizer_notifier(notice);
    for_each(drop_pair);
    for (int i = 0; i < 3; i++) {
        collect();
        churn();
    }
    CHECK(notices && GC_should_invoke_finalizers() && total(first_deaths) == 0);
    CHECK(GC_invoke_finalizers() >= MOST && !GC_should_invoke_finalizers());
    CHECK(total(first_deaths) >= MOST && total(second_deaths) == 0);
    GC_set_finalize_on_demand(0);
    drain();
}

static void drop_unregistered(size_t i)
{
    void **link = (void **)&watched[i];
    CHECK(GC_general_register_disappearing_link(link, watch(i, GC_NEW(struct node))) ==
          GC_DUPLICATE);
    CHECK(GC_unregister_disappearing_link(link));
    CHECK(!GC_unregister_disappearing_link(link));
}

static void an_unregistered_link_is_left_alone(void)
{
    for_each(drop_unregistered);
    collect();
    CHECK(vanished() == 0);
}

static void drop_link_holder(size_t i)
{
    void **holder = GC_MALLOC_ATOMIC(sizeof *holder);
    *holder = kept[i] = GC_NEW(struct node);
    GC_general_register_disappearing_link(holder, kept[i]);
    holders[i] = GC_HIDE_POINTER(holder);
}

static void a_link_goes_with_the_object_that_holds_it(void)
{
    for_each(drop_link_holder);
    collect();
    size_t gone = 0;
    for (size_t i = 0; i < MANY; i++)
        gone += !GC_unregister_disappearing_link(GC_REVEAL_POINTER(holders[i]));
    CHECK(gone >= MOST);
}

static void the_heap_grows_with_what_is_live_and_not_with_garbage(void)
{
    size_t allocated = GC_get_total_bytes();
    for (size_t i = 0; i < 2000; i++)
        GC_MALLOC_ATOMIC(MIB / 16);
    CHECK(GC_get_heap_size() < 32 * MIB && GC_get_total_bytes() - allocated >= 125 * MIB);

    struct node *list = NULL;
    for (size_t i = 0; i < 100000; i++) {
        struct node *node = GC_MALLOC(400);
        *node = (struct node){list, i, NULL};
        list = node;
    }
    collect();
    CHECK(GC_get_heap_size() - GC_get_free_bytes() >= 40000000);
    CHECK(GC_get_memory_use() >= 40000000 && GC_get_bytes_since_gc() < MIB);
    size_t expected = 100000;
    for (; list; list = list->next)
        CHECK(list->number == --expected);
    CHECK(expected == 0 && GC_MALLOC_ATOMIC(100 * MIB));
}

static void *refuse(size_t size)
{
    return size == 500 * MIB ? &notices : NULL;
}

static void a_heap_that_may_not_grow_asks_the_program(void)
{
    CHECK(!GC_MALLOC(SIZE_MAX / 2 - 1) && !GC_MALLOC_ATOMIC(SIZE_MAX / 4));
    size_t before = GC_get_heap_size() + GC_get_unmapped_bytes();
    CHECK(GC_expand_hp(MIB) && GC_get_heap_size() + GC_get_unmapped_bytes() >= before + MIB);
    GC_set_max_heap_size(GC_get_heap_size() + GC_get_unmapped_bytes());
    GC_set_oom_fn(refuse);
    kept[0] = GC_MALLOC_ATOMIC(500 * MIB);
    CHECK(GC_get_oom_fn() == refuse && kept[0] == &notices);
    CHECK(!GC_expand_hp(MIB) && GC_MALLOC(8));
    GC_set_max_heap_size(0);
}

/* Takes hold of one more target after each step, so some right after marking has ended. */
static void a_link_read_between_steps_never_dangles(void)
{
    GC_enable_incremental();
    for (size_t round = 0; round < 3; round++) {
        drain();
        for_each(drop);
        scrub_stack();
        GC_word before = GC_get_gc_no();
        GC_start_incremental_collection();
        for (size_t step = 0; GC_collect_a_little(); step++) {
            size_t i = step % (MANY / 2);
            if (GC_get_gc_no() != before && watched[i])
                kept[i] = GC_REVEAL_POINTER(watched[i]);
        }
        CHECK(GC_get_gc_no() != before);
        for (size_t i = 0; i < MANY; i++)
            CHECK(!kept[i] || (watched[i] && GC_base(kept[i])));
        collect();
        CHECK(vanished() >= MOST / 2);
    }
}

int main(void)
{
    GC_INIT();
    RUN(objects_are_zeroed_aligned_and_found);
    RUN(a_pointer_just_past_the_end_keeps_an_object);
    RUN(an_atomic_object_keeps_nothing_even_after_realloc);
    RUN(realloc_keeps_contents_and_zeroes_the_rest);
    RUN(an_uncollectable_object_is_a_root_until_it_is_freed);
    RUN(an_atomic_uncollectable_object_stays_and_keeps_nothing);
    RUN(a_pointer_just_past_the_end_keeps_whole_pages_too);
    RUN(roots_can_be_added_and_removed);
    RUN(nothing_is_collected_while_disabled);
    RUN(what_an_object_points_to_is_finalized_a_cycle_later);
    RUN(a_loop_is_finalized_only_if_it_ignores_itself);
    RUN(without_order_a_ring_is_finalized_at_once);
    RUN(a_finalizer_can_resurrect_which_only_a_long_link_survives);
    RUN(finalizers_can_wait_to_be_asked_for);
#ifdef LULL_GC_H /* Boehm's library runs no more finalizers after that */
    RUN(a_finalizer_may_leave_by_longjmp);
#endif
    RUN(an_unregistered_link_is_left_alone);
    RUN(a_link_goes_with_the_object_that_holds_it);
    RUN(the_heap_grows_with_what_is_live_and_not_with_garbage);
    RUN(a_heap_that_may_not_grow_asks_the_program);
    RUN(a_link_read_between_steps_never_dangles);
    return finish_tests();
}
