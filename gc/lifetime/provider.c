/* Root providers. The state is static, as an allocation could collect before the provider is in. */
#include "../object/layout.h"
#include "notes.h"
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

static bool scan_provided(struct extension *self, struct round *round)
{
    (void)self;
    if (!round->part++)
        ask_from(providers.first);
    struct lull_provider *provider = providers.asking;
    if (!provider)
        return true;

    size_t cycle = lull_core->counters.cycles + 1;
    if (!provider->guarded || provider->lull_private.asked_in != cycle) {
        struct lull_tracer tracer;
        tracer_begin_piece(&tracer, &lull_core->marker);
        bool done = ask(provider, &providers.cursor, &tracer);
        tracer_end_piece(&tracer);
        if (provider->guarded)
            round->unclean = true;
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

static const struct listing provided_listing = {.name = "root providers", .roots = list_provided};

/* The link that leads to it, or else the last. Needs the lock. */
static struct lull_provider **link_to_provider(const struct lull_provider *provider)
{
    if (!lull_is_extended_by(&providers.extension)) {
        providers.first = providers.asking = NULL;
        providers.extension.scan_roots = scan_provided;
        providers.extension.listing = &provided_listing;
        lull_extend(&providers.extension);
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
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct lull_provider **link = link_to_provider(provider);
    if (!*link) {
        provider->lull_private.next = NULL;
        provider->lull_private.asked_in = 0;
        *link = provider;
        round_invalidate(&lull_core->round);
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
