/* Debian's Duktape, unchanged and with its frees ignored, in a heap of three times what it keeps
 * alive: through malloc on Cortex-M3, and through gc.h on the host. The argument is one of
 *
 *   default, strict   counts all instructions in that mode
 *   waits             counts those of the pauses in each allocation, in strict mode
 *   default-waits     the same in the default mode
 *   audit             asks after each cycle whether a block is gone that Duktape has not freed */
#define _DEFAULT_SOURCE
#include "meter.h"

#include <duktape.h>
#include <lull/control.h>
#include <lull/observer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <gc.h>
#include <sys/mman.h>
#define take_block GC_malloc
#define resize_block GC_realloc
#define HEAP_BYTES (1304 * 1024)

/* Valgrind would put it among the small numbers, where no process has its heap. */
static char *find_heap(void)
{
    return mmap((void *)0x1234560000, HEAP_BYTES, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
#else
#include <lull/malloc.h>
LULL_MALLOC_POLICY(LULL_FREE_IGNORED);
#define take_block malloc
#define resize_block realloc
#define HEAP_BYTES (880 * 1024)

static char *find_heap(void)
{
    static _Alignas(16) char ram[HEAP_BYTES];
    return ram;
}
#endif

enum {
    GRANULE = 2 * sizeof(void *),
    ANSWER = 183591
};

/* It replaces entries at random, and swaps old parts between them. */
static const char script[] =
    "(function () {"
    "  var c = [], z = 1, t = 0;"
    "  function pick(n) { z = (z * 75 + 74) % 65537; return z % n; }"
    "  for (var i = 0; i < 8000; i++) {"
    "    var k = pick(500), j = pick(500);"
    "    c[k] = {id: i, s: 'k' + i, l: [i, {q: 'v' + i}], p: c[j] && c[j].l};"
    "    if (c[j]) {"
    "      var w = c[j].l; c[j].l = c[k].l; c[k].l = w;"
    "      t = (t + w[1].q.length + JSON.stringify(w).length) % 1000003;"
    "    }"
    "  }"
    "  kept = c;"
    "  return t;"
    "})()";

static char *heap;

static struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    lull_get_stats(&stats);
    return stats;
}

static void *allocate(void *arg, size_t size)
{
    (void)arg;
    return take_block(size);
}

static void *resize(void *arg, void *block, size_t size)
{
    (void)arg;
    return resize_block(block, size);
}

static void ignore(void *arg, void *block)
{
    (void)arg;
    (void)block;
}

/* The library's own; and the linker sends its calls of the second here. */
bool lull_is_at_strict_caller(void);
void __real_lull_context_visit(const void *thread, const void *sp, void (*visit)(uintptr_t));
void __wrap_lull_context_visit(const void *thread, const void *sp, void (*visit)(uintptr_t));

static bool is_metering, has_paused;

void __wrap_lull_context_visit(const void *thread, const void *sp, void (*visit)(uintptr_t))
{
    if (is_metering)
        meter_turn(ON_OWN_STACK);
    __real_lull_context_visit(thread, sp, visit);
    if (is_metering)
        meter_turn(IN_A_PAUSE);
}

static void meter_pause(struct lull_observer *observer, const struct lull_event *event)
{
    (void)observer;
    if (event->kind == LULL_PAUSE_BEGINS) {
        has_paused = true;
        meter_turn(event->phase == LULL_MARKING && lull_is_at_strict_caller() ? ON_OWN_STACK
                                                                              : IN_A_PAUSE);
    } else if (event->kind == LULL_PAUSE_ENDS) {
        meter_turn(NOT_WAITING);
    }
}

static struct lull_observer observer = {.notify = meter_pause};

static void *end_wait(void *block)
{
    if (has_paused)
        meter_end_wait();
    has_paused = false;
    return block;
}

static void *allocate_metered(void *arg, size_t size)
{
    return end_wait(allocate(arg, size));
}

static void *resize_metered(void *arg, void *block, size_t size)
{
    return end_wait(resize(arg, block, size));
}

/* A bit for each block that Duktape holds. */
static unsigned char held[HEAP_BYTES / GRANULE / 8];

static bool hold(const void *block, bool holds)
{
    const size_t at = (size_t)((const char *)block - heap) / GRANULE;
    const unsigned bit = 1U << at % 8;
    const bool was_held = held[at / 8] & bit;
    held[at / 8] = (unsigned char)(holds ? held[at / 8] | bit : held[at / 8] & ~bit);
    return was_held;
}

/* It ends the sweep before Duktape can touch what that frees. */
static void *audit(void *block)
{
    size_t lost = block && hold(block, true);
    if (lull_current_phase() >= LULL_CLEARING) {
        while (lull_current_phase() != LULL_RESTING)
            lull_step();
        for (size_t at = 0; at < HEAP_BYTES / GRANULE; at++)
            lost +=
                held[at / 8] >> at % 8 & 1 && lull_base(heap + at * GRANULE) != heap + at * GRANULE;
    }
    if (lost) {
        printf("# figure lost %zu\n# figure cycles %zu\n", lost, stats_now().counters.cycles);
        printf("1..1\nok 1 the audit has found a loss, and stops\n");
        exit(0);
    }
    return block;
}

static void *allocate_audited(void *arg, size_t size)
{
    return audit(allocate(arg, size));
}

static void release_audited(void *arg, void *block)
{
    (void)arg;
    if (block)
        hold(block, false);
}

static void *resize_audited(void *arg, void *block, size_t size)
{
    void *moved = resize(arg, block, size);
    if (moved || !size)
        release_audited(arg, block);
    return audit(moved);
}

static duk_context *create_heap(const char *mode)
{
    if (!strcmp(mode, "audit"))
        return duk_create_heap(allocate_audited, resize_audited, release_audited, NULL, NULL);
    if (!strstr(mode, "waits")) {
        meter_turn(IN_THE_PROGRAM);
        return duk_create_heap(allocate, resize, ignore, NULL, NULL);
    }
    is_metering = lull_add_observer(&observer) == LULL_OK;
    return duk_create_heap(allocate_metered, resize_metered, ignore, NULL, NULL);
}

int main(int argc, char **argv)
{
    const char *mode = argv[argc - 1];
    meter_start();
    /* A budget would make the counts depend on the host's clock. Firmware has none here. */
    const struct lull_config config = {.strict = !strstr(mode, "default"),
                                       .cpu_share = METER_HAS_CLOCK ? 100 : 0};
    if (lull_init(heap = find_heap(), HEAP_BYTES, &config) != LULL_OK)
        return 1;

    duk_context *volatile context = create_heap(mode);
    const bool is_right =
        context && !duk_peval_string(context, script) && duk_get_int(context, -1) == ANSWER;
    meter_turn(NOT_WAITING);
    const struct lull_counters counters = stats_now().counters;
    meter_report();
    if (is_metering)
        is_metering = lull_remove_observer(&observer) != LULL_OK;

    lull_collect();
    printf("# figure cycles %zu\n# figure forced %zu\n# figure lost 0\n", counters.cycles,
           counters.forced_rounds);
    printf("# figure heap %zu\n# figure live %zu\n", (size_t)HEAP_BYTES, stats_now().used);
    printf("1..1\n%sok 1 the script gives %s\n", is_right ? "" : "not ",
           context ? duk_safe_to_string(context, -1) : "nothing");
    return !is_right;
}
