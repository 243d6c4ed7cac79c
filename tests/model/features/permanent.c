/* Sealing. A permanent object is a root of the shadow graph. */
#include "../model.h"

static size_t seals_left;

/* An object that a handler makes or drops meanwhile may fall on either side. */
static void note_the_sealed(bool undisturbed)
{
    for (size_t i = 0; i < shadow_count; i++) {
        struct shadow *shadow = shadows[i];
        if (shadow->form >= RAW_PAGES)
            continue;
        bool sealed =
            lull_base(shadow->address) == shadow->address && lull_is_permanent(shadow->address);
        if (shadow->uncollectable)
            CHECK(!sealed);
        else
            CHECK(sealed || shadow->dead || !(undisturbed || shadow->permanent));
        if (sealed && shadow->dead)
            model.doubted_until = SIZE_MAX;
        else
            shadow->permanent = sealed;
    }
}

OPERATION(seal, IN_THREAD, 1)
{
    if (!seals_left || !one_in(4))
        return;
    seals_left--;
    trace_shadows();
    size_t trace = model.traces;
    size_t stores = model.stores;
    lull_status status;
    INTERRUPTIBLY(status = lull_seal());
    if (status != LULL_OK) {
        check_refusal(status);
        return;
    }
    model.sealed = true;
    check_reclaimed(trace);
    trace_shadows(); /* a pre-finalizer may have let go of more */
    note_the_sealed(model.stores == stores);
}

OPERATION(free_a_permanent_object, IN_THREAD, 1)
{
    const struct shadow *object = pick_object();
    if (!object)
        return;
    CHECK_EQ(lull_is_permanent(object->address), object->permanent);
    if (object->permanent) {
        lull_free(object->address);
        CHECK_ERROR(LULL_PERMANENT);
        CHECK_FAILS(lull_realloc(object->address, object->size + GRANULE), LULL_PERMANENT);
        CHECK(object->noted || lull_realloc(object->address, object->size) == object->address);
    }
}

static void start(void)
{
    seals_left = !model.bare && one_in(4) ? 1 + choose(3) : 0;
}

FEATURE(.start = start)
