/* A strict finalizer that follows a pointer to another collected object. */
#define _DEFAULT_SOURCE
#include "mistakes.h"
#include <lull/encoded.h>
#include <lull/finalize.h>
#include <lull/keep.h>
#include <signal.h>

static const struct lull_field fields[] = {LULL_REF(struct node, next)};
static const struct lull_type strict_type = {LULL_LAYOUT(struct node, fields),
                                             LULL_STRICT_FINALIZERS};

static const struct lull_type *dying_type = &strict_type;
static sigjmp_buf landing;
static uintptr_t value_read;

static void land(int number)
{
    siglongjmp(landing, number);
}

static void read_next(void *object)
{
    if (!sigsetjmp(landing, true))
        value_read = ((struct node *)object)->next->value;
}

/* Whether the finalizer of an object that points to `next` gets to read it. */
static bool can_be_read(struct node *next)
{
    struct node *dead = keep(lull_new(dying_type));
    LULL_STORE(dead->next, next ? next : dead);
    dead->next->value = 7;
    CHECK_OK(lull_set_finalizer(dead, read_next));
    drop(dead);
    lull_collect();
    value_read = 0;
    CHECK(!sigaction(SIGSEGV, &(struct sigaction){.sa_handler = land}, NULL));
    CHECK(!sigaction(SIGBUS, &(struct sigaction){.sa_handler = land}, NULL));
    CHECK_EQ(lull_run_finalizers(NULL, 1), 1);
    return value_read == 7;
}

TEST(a_strict_finalizer_faults_on_another_object_even_if_that_is_alive)
{
    CHECK(!can_be_read(lull_new(&node_type)));
    CHECK(!can_be_read(keep(lull_new(&node_type))));
}

TEST(any_other_finalizer_may_read_what_it_likes)
{
    dying_type = &node_type;
    CHECK(can_be_read(lull_new(&node_type)));
}

TEST(a_strict_finalizer_may_use_itself_rooted_and_pinned_objects_and_other_memory)
{
    struct node *rooted = lull_new(&node_type);
    CHECK_OK(lull_root(rooted));
    CHECK(can_be_read(rooted));
    static struct node outside;
    struct node *pinned = lull_new(&node_type);
    CHECK_OK(lull_pin(pinned));
    CHECK(can_be_read(NULL) && can_be_read(pinned) && can_be_read(&outside));
    CHECK(can_be_read(lull_alloc_pages(1, 0, NULL)));
}

static const struct lull_encoding flagged = {.mask = ~(uintptr_t)1, .shift = 1};
static uintptr_t entry_read;

static void read_entry(void *object)
{
    entry_read = ((struct node *)object)->value;
}

TEST(an_encoded_field_keeps_its_flags_and_loses_its_address)
{
    static const struct lull_field entry[] = {LULL_ENCODED(struct node, value, &flagged)};
    static const struct lull_type type = {LULL_LAYOUT(struct node, entry), LULL_STRICT_FINALIZERS};
    struct node *dead = keep(lull_new(&type));
    CHECK_OK(lull_store_encoded(&dead->value, &flagged, keep(lull_alloc(1)), 1));
    CHECK_OK(lull_set_finalizer(dead, read_entry));
    drop(dead);
    lull_collect();
    CHECK_EQ(lull_run_finalizers(NULL, 1), 1);
    CHECK(entry_read & 1 &&
          !is_within(lull_load_encoded(&entry_read, &flagged), sim.ram, sim.ram_size));
}
