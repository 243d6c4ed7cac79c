/* Root providers: callbacks that report roots. The state is static, since allocating it could start
 * a collection before the provider is registered. */
#include "../sync/context.h"
#include "../trace/extension.h"
#include "../trace/layout.h"
#include "../trace/roots.h"
#include <lull/keep.h>

static struct {
    struct extension extension;
    struct lull_provider *first;
    struct lull_provider *asking;
    size_t cursor;
} providers;

static void ask_from(struct lull_provider *provider)
{
    providers.asking = provider;
    providers.cursor = 0;
}

static bool ask(const struct lull_provider *provider, size_t *cursor, struct lull_tracer *tracer)
{
    lull_callback_begin();
    bool done = provider->trace(provider->arg, cursor, tracer);
    lull_callback_end();
    return done;
}

static bool scan_provided(struct extension *self, void *scan)
{
    (void)self;
    if (is_first_step(scan))
        ask_from(providers.first);
    struct lull_provider *provider = providers.asking;
    if (!provider)
        return true;

    /* A `guarded` provider's roots are barriered, so once in a cycle is enough, until a barrier has
     * been missed. */
    size_t cycle = lull_roots.scan.cycle;
    if (!provider->guarded || provider->lull_private.asked_in != cycle ||
        lull_roots.scan.every_row) {
        struct lull_tracer tracer;
        tracer_begin_piece(&tracer, &lull_marker);
        bool done = ask(provider, &providers.cursor, &tracer);
        tracer_end_piece(&tracer);
        if (provider->guarded)
            note_new_work();
        if (!done)
            return false;
    }
    provider->lull_private.asked_in = cycle;
    ask_from(provider->lull_private.next);
    return false;
}

static void list_provided(struct extension *self, struct lull_tracer *tracer)
{
    (void)self;
    for (const struct lull_provider *each = providers.first; each; each = each->lull_private.next) {
        size_t cursor = 0;
        do
            tracer->allowance = INTPTR_MAX;
        while (!ask(each, &cursor, tracer));
    }
}

static const struct root_listing provided_listing = {.roots = list_provided};

static const struct extension_ops provider_ops = {
    .name = "root providers",
    .rank = RANK_ROOTS,
    .listing = &provided_listing,
    .on[HOOK_SCAN_ROOTS] = scan_provided,
};

/* The link that points to `provider`, or the NULL that ends the list. Adds the extension on first
 * use. Needs the lock. */
static struct lull_provider **link_to_provider(const struct lull_provider *provider)
{
    ASSERT_LOCKED();
    if (!is_extended_by(&providers.extension)) {
        providers.first = providers.asking = NULL;
        lull_extend(&providers.extension, &provider_ops, 0);
    }
    struct lull_provider **link = &providers.first;
    while (*link && *link != provider)
        link = &(*link)->lull_private.next;
    return link;
}

lull_status lull_add_provider(struct lull_provider *provider)
{
    if (!provider || !provider->trace)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = INSIST_ON_THREAD("lull_add_provider");
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct lull_provider **link = link_to_provider(provider);
    if (!*link) {
        provider->lull_private.next = NULL;
        provider->lull_private.asked_in = 0;
        *link = provider;
        note_untracked_change();
    }
    lull_unlock();
    return LULL_OK;
}

lull_status lull_remove_provider(struct lull_provider *provider)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct lull_provider **link = link_to_provider(provider);
    if (*link) {
        *link = provider->lull_private.next;
        if (providers.asking == provider)
            ask_from(*link);
    } else {
        status = LULL_NOT_REGISTERED;
    }
    lull_unlock();
    return lull_report(status);
}
