#include "screen.h"
#include <lull/foreign.h>
#include <lull/keep.h>
#include <lull/weak.h>
#include <stdlib.h>

static void *slots[2];

static void ask_why(const void *address)
{
    CHECK_OK(lull_print_why(blank_screen(), address));
    CHECK_OK(lull_verify(NULL));
}

static struct node *nth(struct node *list, size_t index)
{
    while (index--)
        list = list->next;
    return list;
}

static size_t links_on_screen(void)
{
    const char *gap = strstr(screen, "... ");
    return count_on_screen("  -> ") + (gap ? strtoul(gap + 4, NULL, 10) : 0);
}

TEST(why_names_the_root_and_each_type_and_field)
{
    CHECK_OK(lull_add_root_slots(slots, 2));
    struct node *array = lull_new_array(&node_type, 3);
    char *data = lull_alloc_data(50);
    LULL_STORE(slots[1], array);
    LULL_STORE(array[2].other, data + 7);
    ask_why(data + 40);
    CHECK_SHOWS("(data) %p is alive:\n  root slots %p-%p at %p\n  -> struct node %p [2].other\n"
                "  -> (data) %p\n",
                (void *)data, (void *)slots, (void *)(slots + 2), (void *)&slots[1], (void *)array,
                (void *)data);
}

TEST(why_says_which_links_are_guesses)
{
    CHECK_OK(lull_add_root_slots(slots, 1));
    void **plain = lull_alloc(64);
    LULL_STORE(slots[0], plain);
    plain[3] = lull_new(&node_type);
    ask_why(plain[3]);
    CHECK_SHOWS("at %p\n  -> (plain) %p +%zu (a guess)\n", (void *)slots, (void *)plain,
                3 * sizeof(void *));
    CHECK_EQ(count_on_screen("(a guess)"), 1);
}

TEST(why_prefers_a_long_exact_path_to_a_short_guess)
{
    CHECK_OK(lull_add_root_slots(slots, 1));
    CHECK_OK(lull_add_root_range(slots + 1, sizeof(void *)));
    slots[1] = nth(make_list(&slots[0], 5), 4);
    ask_why(slots[1]);
    CHECK(!strstr(screen, "guess") && links_on_screen() == 5);
    LULL_STORE(slots[0], NULL);
    ask_why(slots[1]);
    CHECK_SHOWS("static range %p-%p at %p (a guess)", (void *)(slots + 1), (void *)(slots + 2),
                (void *)(slots + 1));
}

TEST(why_does_not_count_the_question_as_a_reference)
{
    struct sim_thread other;
    sim_attach(&other);
    struct node *list = make_list(&sim.main.stack[0], 2);
    LULL_STORE(list->next->next, list);
    ask_why(list);
    CHECK_SHOWS("is garbage, unless the thread that asks");
    ask_why(list->next);
    CHECK_SHOWS("at %p (a guess)\n  -> struct node %p .next", (void *)sim.main.stack, (void *)list);
    other.registers[1] = list;
    ask_why(list);
    CHECK_SHOWS("registers %p-", (void *)other.registers);
}

TEST(why_shows_both_ends_of_a_path_of_any_length)
{
    CHECK_OK(lull_add_root_slots(slots, 1));
    struct node *list = make_list(&slots[0], 3000);
    for (size_t length = 1; length <= 3000; length += length < 20 ? 1 : 2980) {
        struct node *last = nth(list, length - 1);
        ask_why(last);
        CHECK_EQ(links_on_screen(), length);
        CHECK_LE(count_on_screen("\n"), 15);
        CHECK_SHOWS("at %p\n  -> struct node %p", (void *)slots, (void *)list);
        if (length > 1)
            CHECK_SHOWS("%p .next\n  -> struct node %p\n", (void *)nth(list, length - 2),
                        (void *)last);
    }
}

/* Each link of the chain comes after more siblings than the queue holds. */
TEST(why_finds_its_way_on_a_full_heap_with_the_least_mark_stack)
{
    sim_start(64 * KIB, &(struct lull_config){.mark_stack_entries = 16});
    CHECK_OK(lull_add_root_slots(slots, 2));
    void **link = &slots[0];
    for (int depth = 0; depth < 30; depth++) {
        void **array = lull_new_array(&lull_ref_type, 11);
        LULL_STORE(*link, array);
        for (int i = 0; i < 10; i++)
            LULL_STORE(array[i], lull_new(&node_type));
        link = &array[10];
    }
    struct node *last = nth(make_list(link, 40), 39);
    for (struct node *filler; (filler = lull_new(&node_type));) {
        LULL_STORE(filler->next, slots[1]);
        LULL_STORE(slots[1], filler);
    }
    ask_why(last);
    CHECK_EQ(links_on_screen(), 70);
    CHECK_SHOWS("-> ref %p [10].ref\n", slots[0]);
}

TEST(why_works_in_every_phase_and_loses_nothing)
{
    for (enum lull_phase phase = LULL_RESTING; phase <= LULL_SWEEPING; phase++) {
        sim_start(UNIT_RAM, NULL);
        struct node *list = make_list(&sim.main.stack[0], 2000);
        step_until(phase);
        ask_why(list->next);
        CHECK_EQ(links_on_screen(), 2);
        lull_collect();
        check_list(list, 2000);
    }
}

TEST(why_starts_from_the_permanent_set)
{
    struct node *sealed = keep(lull_new(&node_type));
    CHECK_OK(lull_seal());
    drop(sealed);
    LULL_STORE(sealed->other, lull_alloc(1));
    ask_why(sealed->other);
    CHECK_SHOWS("  permanent set\n  -> struct node %p .other\n", (void *)sealed);
    lull_collect();
    CHECK(is_alive(sealed) && is_alive(sealed->other));
}

TEST(why_refuses_what_it_cannot_answer)
{
    void *object = keep(lull_alloc(1));
    void *freed = lull_alloc(1);
    lull_free(freed);
    CHECK_REFUSES(lull_print_why(blank_screen(), freed), LULL_NOT_ALLOCATED);
    CHECK_REFUSES(lull_print_why(blank_screen(), NULL), LULL_NOT_IN_HEAP);
    step_until(LULL_MARKING);
    CHECK_OK(lull_inhibit_collection());
    CHECK_REFUSES(lull_print_why(blank_screen(), object), LULL_INHIBITED);
    AS_HANDLER(CHECK_REFUSES(lull_print_why(blank_screen(), object), LULL_WRONG_CONTEXT));
    CHECK(!screen[0]);
}

TEST(why_follows_a_weak_table_only_from_a_live_key)
{
    struct lull_table *table = keep(lull_table_create());
    CHECK_OK(lull_root(table));
    struct node *key = keep(lull_new(&node_type));
    struct node *second = keep(lull_new(&node_type));
    struct node *value = keep(lull_new(&node_type));
    CHECK_OK(lull_table_put(table, second, value));
    CHECK_OK(lull_table_put(table, key, second));
    LULL_STORE(value->next, key);
    CHECK_OK(lull_root(key));
    memset(sim.main.stack, 0, sizeof sim.main.stack);

    ask_why(value);
    CHECK_SHOWS("is alive:\n  rooted or pinned\n  -> struct node %p as a key in the weak table %p\n"
                "  -> struct node %p as a key",
                (void *)key, (void *)table, (void *)second);
    CHECK_OK(lull_unroot(key));
    ask_why(value);
    CHECK_SHOWS("is garbage");
}

struct watcher {
    LULL_WEAK_PTR(struct node) watched;
};
static const struct lull_field watcher_fields[] = {LULL_WEAK(struct watcher, watched)};
static const struct lull_type watcher_type = {LULL_LAYOUT(struct watcher, watcher_fields)};

TEST(why_follows_no_weak_field)
{
    struct watcher *watcher = keep(lull_new(&watcher_type));
    struct node *node = lull_new(&node_type);
    LULL_WEAK_SET(watcher->watched, node);
    ask_why(node);
    CHECK_SHOWS("is garbage");
}

static bool provide_slot(const void *arg, size_t *cursor, struct lull_tracer *tracer)
{
    (void)cursor;
    lull_visit(tracer, *(void *const *)arg);
    return true;
}

TEST(why_and_the_list_of_roots_name_a_provider)
{
    struct lull_provider provider = {.trace = provide_slot, .arg = slots};
    CHECK_OK(lull_add_provider(&provider));
    slots[0] = lull_alloc(1);
    ask_why(slots[0]);
    CHECK_SHOWS("is alive:\n  root providers\n");
    CHECK_OK(lull_print_roots(blank_screen()));
    CHECK_SHOWS("root providers (exact): 1 reference, to (plain) %p\n", slots[0]);
}

TEST(why_admits_that_it_cannot_see_through_a_foreign_heap)
{
    static void (*const never_called)(void) = abort;
    struct lull_foreign_heap heap = {.begin = (__typeof__(heap.begin))never_called,
                                     .shade = (__typeof__(heap.shade))never_called,
                                     .mark = (__typeof__(heap.mark))never_called,
                                     .end = (__typeof__(heap.end))never_called};
    CHECK_OK(lull_add_foreign_heap(&heap));
    ask_why(lull_alloc(1));
    CHECK_SHOWS("holds it itself, or foreign heaps lead to it\n");
    CHECK_OK(lull_print_roots(blank_screen()));
    CHECK_SHOWS("foreign heaps: only their own markers know\n");
}
