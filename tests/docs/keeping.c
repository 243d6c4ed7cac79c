/* The samples in lifetimes.md that keep objects, or tell Lull what it need not look at. */
#include "manual.h"
#include <lull/thread.h>
#include <setjmp.h>

#include "lifetimes/counted-roots-pins-and-groups-1.inc"

#include "lifetimes/the-permanent-set-1.inc"

#include "lifetimes/foreign-heaps-1.inc"

static void *buffer;
static jmp_buf out_of_the_loop;

#define bus_address(object) ((uintptr_t)(object))
#define dma_start(address) CHECK(lull_is_pinned((void *)(address)))
#define dma_wait() lull_collect()
#define start_drivers() (buffer = lull_alloc(1))
#define hand_to_firmware(cookie) (lull_collect(), CHECK_ERROR(LULL_INHIBITED), CHECK(cookie))
#define wait_for_event() CHECK_REFUSES(lull_stackless_begin(), LULL_UNBALANCED)
#define next_event() 1
#define handle(event) longjmp(out_of_the_loop, event)

static void roots(void)
{
    void *state = buffer = lull_alloc(1);
#include "lifetimes/counted-roots-pins-and-groups-2.inc"
#include "lifetimes/counted-roots-pins-and-groups-3.inc"
    CHECK(!lull_is_rooted(state));

    const uintptr_t secret = 0x5A5A;
    void *object = state;
#include "lifetimes/the-collection-lock-and-the-phase-1.inc"
}

static void event_loop(void)
{
    if (!setjmp(out_of_the_loop)) {
#include "lifetimes/stackless-points-1.inc"
    }
}

/* A script engine with one object. */
static struct closure {
    struct widget *widget;
    bool marked, survived;
} only;

struct widget {
    struct closure *listener;
};

static void unmark_all(void *arg)
{
    only.marked = arg;
}

static void make_grey(void *arg, void *object)
{
    (void)arg;
    ((struct closure *)object)->marked = true;
}

static bool mark_some(void *arg, size_t *cursor, struct lull_tracer *tracer)
{
    (void)arg, (void)cursor;
    lull_visit(tracer, only.marked ? only.widget : NULL);
    return true;
}

static void start_sweep(void *arg)
{
    (void)arg;
    only.survived = only.marked;
}

static void foreign_heap(void)
{
#include "lifetimes/foreign-heaps-2.inc"
    static const struct lull_field fields[] = {LULL_FOREIGN(struct widget, listener, &script)};
    static const struct lull_type widget_type = {LULL_LAYOUT(struct widget, fields)};
    struct widget *widget = lull_new(&widget_type);
    struct closure *closure = &only;
#include "lifetimes/foreign-heaps-3.inc"
    lull_collect();
    CHECK(only.survived);
}

int main(void)
{
    start_on_fresh_ram();
    roots();
    event_loop();
    foreign_heap();
#include "lifetimes/the-permanent-set-2.inc"
    CHECK(lull_is_permanent(buffer));
    CHECK_ERROR(LULL_OK);
    return 0;
}
