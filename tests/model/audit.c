/* Comparing the heap with its shadow. */
#include "model.h"

struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    CHECK_OK(lull_get_stats(&stats));
    return stats;
}

static void check_intact(const struct shadow *shadow)
{
    void *address = shadow->address;
    if (shadow->form < RAW_PAGES) {
        if (lull_base(shadow->address + shadow_reach(shadow)) != address)
            FAIL("the reachable object of %zu bytes at %p was freed", shadow->size, address);
        check_size(shadow, address);
    }
    if (memcmp(address, shadow->copy, shadow->size - (shadow->weak_tail ? WORD : 0)) != 0)
        FAIL("the %zu reachable bytes at %p have changed", shadow->size, address);
}

void check_reachable(void)
{
    mark_shadows();
    for (size_t i = 0; i < shadow_count; i++) {
        if (is_reached(shadows[i]))
            check_intact(shadows[i]);
    }
}

void doubt(void)
{
    if (model.doubted_until < model.traces)
        model.doubted_until = model.traces;
}

void revive_garbage(void)
{
    model.revived_at = model.traces;
    doubt();
}

static bool may_border_on_garbage(void)
{
    return model.on_borders && !model.finishing;
}

static bool doubted_since(size_t trace)
{
    return model.lingering || may_border_on_garbage() || model.doubted_until >= trace;
}

/* Forgets it if so, unless a finalizer or a foreign heap is to have the last word. */
static bool has_gone(struct shadow *shadow)
{
    if (shadow->form == FOREIGN)
        return true;
    /* One that waits for a strict finalizer has lost its type, and so has another size, unless it
     * is tight. */
    if (lull_base(shadow->address) == shadow->address &&
        !(shadow->finalizer && (lull_size(shadow->address) != shadow->size ||
                                (shadow->tight && has_strict_type(shadow)))))
        return false;
    if (!shadow->finalizer)
        shadow_forget(shadow);
    return true;
}

/* The cycle that is under way when an object dies may keep it. The next may not. */
static void check_garbage(struct shadow *shadow, size_t cycles)
{
    if (has_gone(shadow))
        return;
    if (!shadow->due || doubted_since(model.audited))
        shadow->due = cycles + 2;
    else if (cycles >= shadow->due)
        FAIL("the garbage at %p outlived a whole cycle", (void *)shadow->address);
}

/* For a field that a callback traces, the verifier names the target, as it knows no slot. */
static bool garbage_points_at(const void *address)
{
    for (size_t i = 0; i < shadow_count; i++) {
        const struct shadow *shadow = shadows[i];
        for (size_t word = 0; shadow->dead && shadow->shape && word < shadow->size / WORD; word++) {
            if (((void **)shadow->copy)[word] == address)
                return true;
        }
    }
    return false;
}

/* Garbage may point at an object that was then freed by hand. That is no fault, unless the garbage
 * is sealed, waits for a handler's free, or ends where a context points. */
void verify(void)
{
    struct lull_fault fault;
    lull_status status;
    if (SMALL_PLAN)
        return;
    INTERRUPTIBLY(status = lull_verify(&fault));
    if (status == LULL_OK)
        return;
    const struct shadow *holder = fault.field ? shadow_at(fault.where) : NULL;
    bool excusable = model.lingering || model.on_borders || model.doubted_until == SIZE_MAX;
    if (!excusable || (holder ? !holder->dead : !fault.field || !garbage_points_at(fault.where)))
        FAIL("the verifier says: %s, at %p", fault.what, fault.where);
    CHECK_ERROR(LULL_CORRUPT);
    sim.log[0] = '\0';
}

void audit(void)
{
    trace_shadows();
    struct lull_stats stats = stats_now();
    size_t in_use = 0;
    for (size_t i = shadow_count; i--;) {
        struct shadow *shadow = shadows[i];
        if (shadow->dead) {
            check_garbage(shadow, stats.counters.cycles);
        } else {
            check_intact(shadow);
            in_use += shadow->form <= RAW_PAGES ? shadow->size : 0;
        }
    }
    model.audited = model.traces;
    CHECK_LE(in_use, stats.used);
    CHECK_LE(stats.largest_free, stats.free);
    CHECK_EQ(stats.overhead + stats.used + stats.free, stats.total);
    TELL_FEATURES(audit, );
    if (one_in(4))
        verify();
}

void check_reclaimed(size_t trace)
{
    for (size_t i = shadow_count; i--;) {
        struct shadow *shadow = shadows[i];
        if (!shadow->dead || shadow->trace >= trace)
            continue;
        if (!has_gone(shadow) && model.doubted_until != SIZE_MAX && model.revived_at < trace &&
            !may_border_on_garbage())
            FAIL("the garbage at %p outlived a full collection", (void *)shadow->address);
    }
}
