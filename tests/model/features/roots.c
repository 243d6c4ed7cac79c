/* Static ranges, guarded slots and providers, which come and go. */
#include "../model.h"
#include <lull/keep.h>
#include <lull/roots.h>

enum {
    ROOTS = 4,
    MOST_WORDS = 300
};

static struct root {
    void *words[MOST_WORDS + 2];
    const char *start;             /* as Lull was told */
    struct lull_provider provider; /* in use if it has a function */
    size_t length;
    struct shadow *shadow;
} roots[ROOTS];

static void forget(struct root *root)
{
    unshare_root(root->shadow);
    shadow_forget(root->shadow);
    root->shadow = NULL;
}

static void remove_root(struct root *root)
{
    forget(root);
    INTERRUPTIBLY(CHECK_OK(!SMALL_PLAN && root->provider.trace
                               ? lull_remove_provider(&root->provider)
                               : lull_remove_roots(root->start)));
}

static bool provide(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    const struct root *root = holder;
    while (*cursor < root->length) {
        if (!lull_visit(tracer, root->words[++*cursor]))
            break;
    }
    return *cursor == root->length;
}

static lull_status tell_lull(struct root *root, bool guarded)
{
    root->provider =
        (struct lull_provider){!SMALL_PLAN && one_in(4) ? provide : NULL, root, guarded, {0}};
    root->shadow->guarded = guarded && root->provider.trace;
    if (!SMALL_PLAN && root->provider.trace)
        return lull_add_provider(&root->provider);
    size_t before = guarded ? 0 : choose(WORD);
    root->start = root->shadow->address - before;
    return !SMALL_PLAN && guarded
               ? lull_add_root_slots(root->start, root->length)
               : lull_add_root_range(root->start, before + root->length * WORD + choose(WORD));
}

/* It already holds the only pointer to something, and has a decoy on each side. */
static void add_root(struct root *root)
{
    size_t words = root->length = 1 + choose_scaled(MOST_WORDS - 1);
    bool guarded = !SMALL_PLAN && one_in(2);
    const struct shadow *decoy = pick_object();
    memset(root->words, 0, sizeof root->words);
    root->words[0] = root->words[words + 1] = decoy ? decoy->address : NULL;

    struct place source = pick_place();
    root->shadow = shadow_add(root->words + 1, words * WORD, ROOT_RANGE);
    store(place_in(root->shadow), target_of(source));
    store(source, NULL);
    root->shadow->form = guarded ? ROOT_SLOTS : ROOT_RANGE;
    share_root(root->shadow);

    lull_status status;
    INTERRUPTIBLY(status = tell_lull(root, guarded));
    if (status != LULL_OK) {
        CHECK_STATUS(status, lull_take_error());
        forget(root);
    }
}

OPERATION(add_or_remove_roots, IN_THREAD, 4)
{
    struct root *root = &roots[choose(ROOTS)];
    if (!root->shadow)
        add_root(root);
    else if (one_in(4))
        remove_root(root);
}

static void finish(void)
{
    for (size_t i = 0; i < ROOTS; i++) {
        if (roots[i].shadow)
            remove_root(&roots[i]);
    }
}

FEATURE(.finish = finish)
