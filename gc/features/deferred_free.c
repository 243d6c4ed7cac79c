#include "deferred_free.h"
#include "../plan/incremental/pacer.h"
#include "../plan/plan.h"
#include "../trace/object.h"
#include "side_record.h"

enum {
    DEFERRED_FREE_WORK = 48
};

struct waiting_block {
    granule next;
    size_t pages; /* only in a run of them */
} __attribute__((may_alias));

static struct {
    struct extension extension;
    SHARED granule first; /* changes with the mask held */
    lull_status (*release_pages)(void *pages, size_t count);
} deferred;

/* A typed one would be traced with the link in a field. Masked, as the tables may move. */
static bool may_wait(const void *address)
{
    struct object object;
    word saved = mask_local();
    bool may = lull_object_find_held(address, &object) == LULL_OK &&
               block_kind(object.bank, object.start) != TYPED && !lull_is_doomed((word)address);
    unmask_local(saved);
    return may;
}

/* A block that was freed twice ends the list. */
static bool free_first_waiting(void)
{
    ASSERT_LOCKED();
    if (!deferred.first)
        return false;
    word saved = mask();
    const granule start = deferred.first;
    const struct waiting_block *block = address_of(start);
    const granule next = block->next;
    deferred.first = next;
    unmask(saved);

    const struct bank *bank = lull_bank_of(start);
    lull_status status = deferred.release_pages && bank && !block_is_object(bank, start)
                             ? deferred.release_pages(address_of(start), block->pages)
                             : lull_plan_free(address_of(start));
    if (status == LULL_NOT_ALLOCATED || (next && !lull_bank_of(next))) {
        saved = mask();
        deferred.first = 0;
        unmask(saved);
    }
    return true;
}

bool lull_frees_are_waiting(void)
{
    return deferred.first && is_extended_by(&deferred.extension);
}

void lull_free_all_waiting(void)
{
    while (free_first_waiting())
        continue;
}

static bool free_in_idle(struct extension *self, void *run)
{
    (void)self;
    (void)run;
    bool frees = free_first_waiting();
    if (deferred.first)
        want_idle_time();
    return frees;
}

static bool free_for_room(struct extension *self, void *request)
{
    (void)self;
    if (request)
        free_first_waiting();
    else
        lull_free_all_waiting();
    return false;
}

/* Nothing keeps a waiting object, so it must go before the sweep can find it. One that comes after
 * this has been shaded. */
static bool free_before_sweep(struct extension *self, void *scan)
{
    (void)self;
    (void)scan;
    bool frees = free_first_waiting();
    lull_marker.work += frees ? DEFERRED_FREE_WORK : 0;
    return !frees;
}

static bool ask_to_free(struct extension *self, void *event)
{
    (void)self;
    (void)event;
    if (deferred.first)
        want_idle_time();
    return false;
}

void lull_deferred_frees_start(lull_status (*release_pages)(void *pages, size_t count))
{
    static const struct extension_ops ops = {.name = "deferred frees",
                                             .rank = RANK_WEAK,
                                             .on = {[HOOK_IDLE] = free_in_idle,
                                                    [HOOK_FLUSH] = free_for_room,
                                                    [HOOK_SCAN_ROOTS] = free_before_sweep,
                                                    [HOOK_PAUSE_ENDS] = ask_to_free}};
    if (release_pages)
        deferred.release_pages = release_pages;
    if (!is_extended_by(&deferred.extension)) {
        deferred.first = 0;
        lull_extend(&deferred.extension, &ops, 0);
    }
}

bool lull_free_later(void *block, size_t pages)
{
    void *volatile held = block;
    if (!is_extended_by(&deferred.extension) || is_reentered() || (!pages && !may_wait(block)))
        return false;
    struct waiting_block *waiting = block;
    if (pages)
        waiting->pages = pages;
    else
        DEBUG_HOOK(lull_debug_widen(block, sizeof waiting->next));
    word saved = mask();
    waiting->next = deferred.first;
    deferred.first = granule_of((word)block);
    unmask(saved);
    if (!pages)
        lull_shade((word)held);
    want_idle_time();
    return true;
}
