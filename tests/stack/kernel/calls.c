/* The deepest stack that each kind of call uses in the test kernel, its port included. Interrupts
 * are masked from the painting of the stack to the reading, so nothing else writes there. */
#include "command.h"
#include "console.h"
#include "cpus.h"
#include "memory.h"
#include "report.h"
#include "thread.h"

#include <lull/control.h>
#include <lull/encoded.h>
#include <lull/heap.h>
#include <lull/internal/buffer.h>
#include <lull/nowait.h>
#include <lull/smp.h>
#include <lull/stats.h>

#define PAINT ((uintptr_t)0x5aa55aa5)
#define PAINTED_WORDS 400
#define SLOTS 32
#define STEPS 600

/* Each is the first name in a row of the table in docs/porting.md. */
enum call {
    ALLOCATE,
    COLLECT,
    FREE,
    NOWAIT,
    BARRIER,
    LOOK_UP,
    ATTACH,
    SWITCH,
    ANSWER,
    CALLS
};

static const char *const names[CALLS] = {
    "lull_alloc", "lull_idle",          "lull_free",          "lull_alloc_nowait", "LULL_STORE",
    "lull_base",  "lull_thread_attach", "lull_thread_switch", "lull_smp_answer"};
static size_t deepest[CALLS];

__attribute__((noinline)) static volatile uintptr_t *callers_stack_pointer(void)
{
    return (uintptr_t *)LULL_STACK_POINTER();
}

#define MEASURE(call, ...)                                       \
    do {                                                         \
        const uintptr_t saved = lull_port_mask();                \
        volatile uintptr_t *const top = callers_stack_pointer(); \
        volatile uintptr_t *at = top;                            \
        while (at > top - PAINTED_WORDS)                         \
            *--at = PAINT;                                       \
        __VA_ARGS__;                                             \
        while (at < top && *at == PAINT)                         \
            at++;                                                \
        if ((size_t)(top - at) * sizeof *at > deepest[call])     \
            deepest[call] = (size_t)(top - at) * sizeof *at;     \
        lull_port_unmask(saved);                                 \
    } while (0)

/* A type that has no map takes the marker deepest. */
struct link {
    struct link *next;
    void *payload;
    uintptr_t entry;
};

static const struct lull_encoding halved = {.mask = UINTPTR_MAX, .shift = 1};
static const struct lull_field link_fields[] = {LULL_REF(struct link, next),
                                                LULL_REF(struct link, payload),
                                                LULL_ENCODED(struct link, entry, &halved)};
static const struct lull_type link_type = {LULL_LAYOUT(struct link, link_fields)};

static struct link *lists[SLOTS];

static void *any_object(unsigned step)
{
    const size_t size = (size_t)step * 37 % 3000;
    void *object;
    if (step % 4 == 0)
        MEASURE(ALLOCATE, object = lull_alloc(size));
    else if (step % 4 == 1)
        MEASURE(ALLOCATE, object = lull_heap_alloc_data(NULL, size, 64));
    else if (step % 4 == 2)
        MEASURE(ALLOCATE, object = lull_heap_new(NULL, &link_type, size / 32, 64));
    else
        MEASURE(NOWAIT, object = lull_alloc_nowait(size));
    if (object && step % 8 == 0)
        MEASURE(ALLOCATE, object = lull_realloc(object, 2 * size));
    return object;
}

static bool push(struct link **list, unsigned step)
{
    struct link *link;
    MEASURE(ALLOCATE, link = lull_new(&link_type));
    void *payload = link ? any_object(step) : NULL;
    if (!payload)
        return step % 4 == 3;
    MEASURE(BARRIER, LULL_STORE(link->payload, payload));
    MEASURE(BARRIER, LULL_STORE(link->next, *list));
    MEASURE(BARRIER, lull_store_encoded(&link->entry, &halved, *list, 0));
    LULL_STORE(*list, link);
    return true;
}

static void pop(struct link **list, unsigned step)
{
    struct link *link = *list;
    if (!link)
        return;
    void *payload = link->payload;
    LULL_STORE(link->payload, NULL);
    MEASURE(BARRIER, LULL_STORE(*list, link->next));
    MEASURE(LOOK_UP, lull_size((char *)payload + 1));
    if (step % 3)
        MEASURE(FREE, lull_free(payload));
    else
        MEASURE(NOWAIT, lull_free_nowait(payload));
}

static void use_pages(void)
{
    void *pages;
    MEASURE(ALLOCATE, pages = lull_alloc_pages(2, 0, NULL));
    if (pages)
        MEASURE(FREE, lull_free_pages(pages, 2));
    MEASURE(NOWAIT, pages = lull_alloc_page_nowait());
    if (pages)
        MEASURE(NOWAIT, lull_free_pages_nowait(pages, 1));
}

static void use_a_thread(unsigned step)
{
    static struct lull_thread thread;
    static void *stack[4];
    stack[0] = lists[(step + 1) % SLOTS];
    thread.stack_low = stack;
    thread.stack_high = stack + LULL_COUNT(stack);
    MEASURE(ATTACH, lull_thread_attach(&thread));
    if (step % 2)
        MEASURE(ATTACH, lull_thread_detach(&thread));
    else
        MEASURE(ATTACH, lull_thread_detach_nowait(&thread, NULL));
    MEASURE(SWITCH, lull_thread_switch(lull_thread_current()));
}

static bool after_one_slice(void *asked)
{
    return (*(unsigned *)asked)++;
}

static void churn(void)
{
    for (unsigned step = 0; step < STEPS; step++) {
        unsigned asked = 0;
        pop(&lists[step % SLOTS], step);
        CHECK(push(&lists[step % SLOTS], step / 2));
        use_pages();
        use_a_thread(step);
        if (step % 50 == 0)
            lull_request_cycle();
        MEASURE(COLLECT, lull_idle(after_one_slice, &asked));
    }
}

static void exhaust(void)
{
    for (unsigned step = 0, refusals = 0; refusals < 8; step++)
        refusals += !push(&lists[step % SLOTS], step);
    use_pages();
    MEASURE(COLLECT, lull_collect());
    for (unsigned slot = 0; slot < SLOTS / 2; slot++)
        LULL_STORE(lists[slot], NULL);
}

#ifdef LULL_SMP
static volatile bool collected;

static void collect_elsewhere(void *unused)
{
    (void)unused;
    for (unsigned i = 0; i < 4; i++)
        lull_collect();
    collected = true;
}

static void answer_until_collected(void)
{
    while (!collected) {
        lull_smp_answer();
        lull_port_relax(0);
    }
}

static void answer(void)
{
    collected = false;
    cpu_bind(1);
    struct thread *other = thread_create("collector", PRIORITY_LOW, collect_elsewhere, NULL);
    cpu_bind(0);
    MEASURE(ANSWER, answer_until_collected());
    thread_join(other);
}
#endif

static void measure_calls(void *unused)
{
    (void)unused;
    struct lull_config config;
    must_succeed(lull_get_config(&config), "reading the settings");
    for (unsigned strict = 0; strict < 2; strict++) {
        config.strict = strict;
        must_succeed(lull_set_config(&config), "choosing the mode");
        churn();
        exhaust();
#ifdef LULL_SMP
        answer();
#endif
        for (unsigned slot = 0; slot < SLOTS; slot++)
            LULL_STORE(lists[slot], NULL);
    }
}

static void depths(struct text arguments)
{
    (void)arguments;
    cpu_bind(0);
    thread_join(thread_create("depths", PRIORITY_NORMAL, measure_calls, NULL));
    for (unsigned call = 0; call < CALLS; call++) {
        CHECK(deepest[call] < PAINTED_WORDS * sizeof(uintptr_t));
        if (deepest[call])
            print("# depth %s %zu\n", names[call], deepest[call]);
    }
}
COMMAND("depths", NULL, depths);
