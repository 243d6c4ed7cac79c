/* The leak report: a cycle in which each object that marking left white is listed, and spared. */
#include "../../base/print.h"
#include "../../inspect/walk.h"
#include "../../plan/incremental/cycle.h"
#include "../../plan/incremental/world.h"
#include "../../plan/plan.h"
#include "../../sync/context.h"
#include "../../trace/extension.h"
#include "label.h"
#include <lull/malloc.h>

static struct {
    struct extension extension;
    const struct lull_sink *sink;
    size_t blocks;
    size_t bytes;
} leaks;

static void list_if_block(const struct object *object)
{
    void *block = address_of(object->start);
    size_t usable = lull_object_contents(object).bytes;
    if (block_kind(object->bank, object->start) != CONSERVATIVE || usable < sizeof(struct label))
        return;
    const struct label *label = label_of(block, usable);
    if (label->check != label_check(label))
        return;
    lull_print(leaks.sink, "leak: %zu bytes at %p, allocated from %p\n", (size_t)label->size, block,
               (void *)label->caller);
    leaks.blocks++;
    leaks.bytes += label->size;
}

/* One unbounded step, as the report holds the lock throughout anyway. */
static bool list_and_spare(struct extension *self, void *event)
{
    (void)self;
    (void)event;
    for (struct object object = {NULL, 0}; lull_walk_next(&object);) {
        if (lull_walk_is_garbage(&object)) {
            list_if_block(&object);
            plane_set(&row_of(object.bank, object.start)->black, bit_of(object.start));
        }
    }
    return false;
}

/* First, so that no weak reference is cleared and no finalizer is queued. */
static const struct extension_ops leak_ops = {
    .name = "leak report", .rank = RANK_FIRST, .on[HOOK_MARKING_ENDED] = list_and_spare};

/* LULL_REPORT_LEAKS inhibits collection, except for this one cycle. Needs the lock. */
static lull_status run_sparing_cycle(void)
{
    ASSERT_LOCKED();
    if (!is_extended_by(&leaks.extension))
        lull_extend(&leaks.extension, &leak_ops, 0);
    if (lull_cycle.inhibitions)
        lull_cycle_allow();
    lull_status status = lull_plan_collect(true);
    lull_cycle_inhibit();
    return status;
}

size_t lull_print_leaks(const struct lull_sink *sink)
{
    if (!is_sink(sink)) {
        lull_report(LULL_BAD_ARGUMENT);
        return 0;
    }
    if (lull_malloc_policy() != LULL_REPORT_LEAKS) {
        lull_report(LULL_BAD_CONFIG);
        lull_print(sink, "leaks: no report without LULL_MALLOC_POLICY(LULL_REPORT_LEAKS)\n");
        return 0;
    }
    lull_malloc_prepare();
    if (lull_check_thread() != LULL_OK)
        return 0;

    lull_lock();
    lull_world_stop();
    lull_take_error();
    leaks.sink = sink;
    leaks.blocks = leaks.bytes = 0;
    lull_status status = lull_report(run_sparing_cycle());
    size_t blocks = leaks.blocks;
    if (status == LULL_OK)
        lull_print(sink, "leaks: %zu blocks, %zu bytes\n", blocks, leaks.bytes);
    else
        lull_print(sink, "leaks: no report, because of %s\n", lull_status_name(status));
    lull_world_resume();
    lull_unlock();
    return blocks;
}
