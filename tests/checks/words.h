/* Finds out by collecting what each word of a typed object is to Lull, and compares that with what
 * the test expects. For C and C++. */
#ifndef TESTS_CHECKS_WORDS_H
#define TESTS_CHECKS_WORDS_H

#include "../support/tap.h"
#include <lull/stats.h>
#include <lull/weak.h>

enum role {
    DATA,
    STRONG,
    WEAK
};

#define WORD sizeof(void *)
#define MOST_WORDS 400

static void *volatile holder;
static size_t word_count;
static unsigned char roles[MOST_WORDS];
static uintptr_t hidden[MOST_WORDS]; /* the complement of each word's target */

static void start_lull(void)
{
    static void *ram[(256 << 10) / WORD];
    lull_shutdown();
    CHECK_OK(lull_init(ram, sizeof ram, NULL));
}

static void *hold(void *object, size_t size)
{
    CHECK(object && size <= sizeof hidden);
    holder = object;
    word_count = size / WORD;
    for (size_t i = 0; i < word_count; i++)
        roles[i] = DATA;
    return object;
}

#define EXPECT(role, member) expect(role, &(member), sizeof(member))
static void expect(enum role role, const volatile void *member, size_t size)
{
    for (size_t i = 0; i < size / WORD; i++)
        roles[((uintptr_t)member - (uintptr_t)holder) / WORD + i] = (unsigned char)role;
}

static NOINLINE void plant_targets(void)
{
    void **words = (void **)holder;
    for (size_t i = 0; i < word_count; i++) {
        void *target = lull_alloc_data(8);
        hidden[i] = ~(uintptr_t)target;
        if (roles[i] == WEAK)
            lull_weak_field_set(&words[i], target);
        else
            LULL_STORE(words[i], target);
    }
    lull_alloc_data(8); /* so that no register has the last */
}

static NOINLINE void compare_words(bool cleared)
{
    void **words = (void **)holder;
    for (size_t i = 0; i < word_count; i++) {
        bool lives = lull_base((void *)~hidden[i]);
        if (lives != (roles[i] == STRONG && !cleared))
            FAIL("word %d %s its target", (int)i, lives ? "keeps" : "loses");
        if (!cleared && !words[i] != (roles[i] == WEAK))
            FAIL("word %d is %s", (int)i, words[i] ? "not cleared" : "cleared");
        words[i] = NULL;
    }
}

/* Gives each word the only pointer to an object, and afterwards takes it away. */
static void check_words(void)
{
    if (!holder)
        return;
    plant_targets();
    for (int cleared = 0; cleared < 2; cleared++) {
        scrub_stack();
        lull_collect();
        CHECK_OK(lull_verify(NULL));
        compare_words(cleared);
    }
}

#endif
