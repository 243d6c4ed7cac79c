/* Runs each play between every two slices of a cycle. Then again without what guards it, to see
 * that it does lose its object. */
#ifdef __linux__ /* there are two kinds of qsort_r */
#define _GNU_SOURCE
#endif
#include "../support/tap.h"
#include "plays.h"

#include <gc.h>
#include <lull/control.h>
#include <lull/internal/library.h>
#include <lull/plugin.h>
#include <lull/stats.h>
#include <stdlib.h>
#include <string.h>
#ifdef __PICOLIBC__
#include <picotls.h>
#endif

static size_t forced_unasked(void)
{
    struct lull_stats stats;
    CHECK(lull_get_stats(&stats) == LULL_OK);
    return stats.counters.forced_rounds - stats.counters.forced[LULL_FORCED_BY_CALL];
}

static NOINLINE bool loses_somewhere(const struct play *play, int number)
{
    for (size_t before = 0;; before++) {
        char *volatile held;
        union place *volatile place = place_number(number);
        const uintptr_t hidden = make_victim(play, place, &held);
        begin_cycle();
        for (size_t i = 0; i < before && lull_current_phase() == LULL_MARKING; i++)
            lull_step();
        const bool is_last = lull_current_phase() != LULL_MARKING;
        act_and_drop(play, place, &held);
        end_cycle();
        if (!survived(play, place, hidden))
            return true;
        if (is_last)
            return false;
    }
}

static void report(bool ok, const struct play *play, const char *claim)
{
    tests_failed += !ok;
    printf("%sok %d %s: %s\n", ok ? "" : "not ", ++tests_run, play->name, claim);
}

static void run_play(const struct play *play, const struct play *unguarded)
{
    if (play->guard == BY_A_RULE)
        report(loses_somewhere(unguarded, 0), play, "loses its object without the plugin");
    has_last_pause = false;
    if (play->guard == BY_THE_LAST_PAUSE)
        report(loses_somewhere(play, 0), play, "loses its object without the last pause");
    has_last_pause = true;
    report(!loses_somewhere(play, 0) && !loses_somewhere(play, 1), play, "keeps it");
}

static NOINLINE void dodge(void *volatile *held, bool hides)
{
    if (hides && *held) {
        vendor_keep(*held);
        *held = NULL;
    } else if (!hides && !*held) {
        vendor_write((void **)held, vendor_give_back());
    }
}

/* It is in the library whenever the stack is scanned, and on the stack at all other times. */
static NOINLINE bool survives_dodging(void)
{
    static const struct play nothing;
    char *volatile held;
    const uintptr_t hidden = make_victim(&nothing, NULL, &held);
    for (begin_cycle(); lull_current_phase() == LULL_MARKING; lull_step()) {
        dodge((void *volatile *)&held, lull_is_at_strict_caller());
        scrub_stack();
    }
    end_cycle();
    vendor_give_back();
    return survived(&nothing, NULL, hidden);
}

static void the_last_pause_sees_a_stack_that_has_run(void)
{
    CHECK(survives_dodging());
    has_last_pause = false;
    CHECK(!survives_dodging());
    has_last_pause = true;
}

static NOINLINE void read_link(void *volatile *held, void *const *link, bool reads)
{
    vendor_write((void **)held, reads ? *link : NULL);
}

/* A link has no read barrier. */
static NOINLINE bool is_cleared_while_held(void)
{
    static const struct play nothing;
    char *volatile held;
    void **volatile link = GC_malloc_atomic(sizeof *link);
    make_victim(&nothing, NULL, &held);
    vendor_write(link, held);
    GC_general_register_disappearing_link(link, held);
    read_link((void *volatile *)&held, link, false);
    scrub_stack();
    for (begin_cycle(); lull_current_phase() == LULL_MARKING; lull_step()) {
        read_link((void *volatile *)&held, link, !lull_is_at_strict_caller());
        scrub_stack();
    }
    end_cycle();
    GC_unregister_disappearing_link(link);
    return held && !*link;
}

static void a_link_that_was_read_keeps_its_target(void)
{
    CHECK(!is_cleared_while_held());
    has_last_pause = false;
    CHECK(is_cleared_while_held());
    has_last_pause = true;
}

static void the_layers_keep_the_last_pause_whatever_is_promised(void)
{
    struct lull_config config;
    CHECK(lull_get_config(&config) == LULL_OK);
    config.promises = LULL_ALL_CODE_HAS_THE_BARRIER;
    CHECK(lull_set_config(&config) == LULL_OK);
    CHECK(survives_dodging());
}

static void **slot;

static void write_slot(union place *place, char *victim)
{
    (void)place;
    vendor_write(slot, victim);
}

static void clear_slot(union place *place)
{
    (void)place;
    *slot = NULL;
}

static bool only_the_last_pause_keeps(const struct play *play)
{
    has_last_pause = false;
    const bool loses_without = loses_somewhere(play, 0);
    has_last_pause = true;
    return loses_without && !loses_somewhere(play, 0);
}

static const struct play by_slot = {.act = write_slot, .finish = clear_slot};

/* Of three in a row with an odd number of words, two meet inside a granule. */
static void two_lent_variables_may_share_a_granule(void)
{
    enum {
        WORDS = 17
    };
    __attribute__((section(".data.neighbours"))) static struct {
        void *words[WORDS];
    } first, second, third;
    void **const all[] = {first.words, second.words, third.words};
    slot = NULL;
    for (size_t i = 0; i < 9; i++) {
        void **volatile lower = all[i / 3], **volatile upper = all[i % 3];
        if (lower + WORDS == upper && (uintptr_t)upper % (2 * sizeof(void *))) {
            lull_lend_for_good(lower + WORDS - 1, sizeof(void *));
            lull_lend_for_good(slot = upper, sizeof(void *));
        }
    }
    CHECK(slot && only_the_last_pause_keeps(&by_slot));
}

#ifndef __linux__
LULL_NO_BARRIER static void *exempt_hook(size_t count, size_t size)
{
    return calloc(count, size);
}

static void store_in_slot(union place *place, char *victim)
{
    (void)place;
    *slot = victim;
}

static void both_sides_may_write_a_block_from(void *(*hook)(size_t, size_t))
{
    slot = vendor_take(hook, 8, 16);
    CHECK(only_the_last_pause_keeps(&by_slot));
    CHECK(!loses_somewhere(&(struct play){.act = store_in_slot, .finish = clear_slot}, 0));
    free(slot);
}

static void a_library_may_be_handed_calloc(void)
{
    both_sides_may_write_a_block_from(calloc);
}

static void a_library_may_be_handed_aligned_alloc(void)
{
    both_sides_may_write_a_block_from(aligned_alloc);
}

static void a_library_may_be_handed_an_exempt_hook(void)
{
    both_sides_may_write_a_block_from(exempt_hook);
}
#endif

#ifdef __PICOLIBC__
extern char __tls_base[];
static _Thread_local volatile char before_the_librarys[1024] = {1};
static _Alignas(16) char tls_block[2048];

static void start_tls_block(union place *place, char *victim)
{
    (void)place;
    (void)victim;
    _init_tls(tls_block);
}

static void tokenize_in_tls_block(union place *place, char *victim)
{
    (void)place;
    _set_tls(tls_block);
    const bool has_token = strtok(victim, " ");
    _set_tls(__tls_base);
    CHECK(has_token);
}

static void all_of_a_long_thread_local_block_is_lent(void)
{
    CHECK(before_the_librarys[0] && _tls_size() <= sizeof tls_block);
    CHECK(only_the_last_pause_keeps(
        &(struct play){.prepare = start_tls_block, .act = tokenize_in_tls_block}));
}
#endif

static int by_key(const void *left, const void *right)
{
    return *(const unsigned char *)left - *(const unsigned char *)right;
}

#ifdef __linux__
static int by_key_times(const void *left, const void *right, void *sign)
#define sort_with(items, count, size, order, arg) qsort_r(items, count, size, order, arg)
#else
static int by_key_times(void *sign, const void *left, const void *right)
#define sort_with(items, count, size, order, arg) qsort_r(items, count, size, arg, order)
#endif
{
    return by_key(left, right) * *(int *)sign;
}

/* Each item is a key, its first place, and filling that follows from both. */
static void sort_and_check(size_t count, size_t size, unsigned keys, int sign)
{
    static _Alignas(16) unsigned char items[255 * 16];
    bool seen[255] = {0};
    for (size_t i = 0; i < count; i++) {
        memset(&items[i * size], (int)i, size);
        items[i * size] = (unsigned char)((unsigned)rand() % keys);
    }
    if (sign > 0)
        qsort(items, count, size, by_key);
    else
        sort_with(items, count, size, by_key_times, &sign);
    for (const unsigned char *item = items; item < items + count * size; item += size) {
        CHECK(!seen[item[1]] && item[1] == item[size - 1]);
        seen[item[1]] = true;
        const int order = item == items ? -1 : by_key(item - size, item) * sign;
        CHECK(order < 0 || (!order && (item - size)[1] < item[1]));
    }
}

static void qsort_sorts_and_keeps_equal_items_in_order(void)
{
    for (size_t count = 0; count <= 255; count += count < 20 ? 1 : 47) {
        sort_and_check(count, 3, 4, 1);
        sort_and_check(count, 16, 200, 1);
        sort_and_check(count, 8, 30, -1);
    }
}

static void calls_keep_their_meaning(void)
{
    union place *place = place_number(0);
    char **volatile nowhere = NULL;
    CHECK(strtol("12", nowhere, 10) == 12);
    place->texts[0] = "7 8";
    CHECK(strtol(place->texts[0], &place->texts[0], 10) == 7 && !strcmp(place->texts[0], " 8"));
    place->words[1] = place;
    CHECK(GC_posix_memalign(&place->words[1], 3, 1) && place->words[1] == place);
    CHECK(read_own_line((char *)place, 40) == 40 && ((char *)place)[39] == 'x');
}

static void no_round_was_forced(void)
{
    CHECK(!forced_unasked());
}

int main(void)
{
    start_stage();
    for (size_t i = 0; guarded_plays[i].name; i++) {
        if (!guarded_plays[i].made)
            run_play(&guarded_plays[i], &unguarded_plays[i]);
    }
    RUN(the_last_pause_sees_a_stack_that_has_run);
    RUN(a_link_that_was_read_keeps_its_target);
    RUN(the_layers_keep_the_last_pause_whatever_is_promised);
    RUN(two_lent_variables_may_share_a_granule);
#ifndef __linux__
    RUN(a_library_may_be_handed_calloc);
    RUN(a_library_may_be_handed_aligned_alloc);
    RUN(a_library_may_be_handed_an_exempt_hook);
#endif
#ifdef __PICOLIBC__
    RUN(all_of_a_long_thread_local_block_is_lent);
#endif
    RUN(qsort_sorts_and_keeps_equal_items_in_order);
    RUN(calls_keep_their_meaning);
    RUN(no_round_was_forced);
    return finish_tests();
}
