/* Duktape, unchanged, with bounded pauses. Its frees are ignored, so the script runs to its end
 * only because Lull collects. */
#include <duktape.h>
#include <lull/control.h>
#include <lull/stats.h>
#include <stdio.h>

#ifdef __linux__
#include <gc.h>

/* A process keeps its malloc, so Duktape is given another. */
static void *allocate(void *arg, size_t size)
{
    (void)arg;
    return GC_malloc(size);
}

static void *resize(void *arg, void *block, size_t size)
{
    (void)arg;
    return GC_realloc(block, size);
}

static void ignore(void *arg, void *block)
{
    (void)arg;
    (void)block;
}

#define start_heap() GC_INIT()
#define create_context() duk_create_heap(allocate, resize, ignore, NULL, NULL)
#else
#include <lull/malloc.h>

/* In firmware it calls malloc, realloc and free as it always does. */
LULL_MALLOC_POLICY(LULL_FREE_IGNORED);

#define start_heap() ((void)0)
#define create_context() duk_create_heap_default()
#endif

static const char script[] = "var recent = [], sum = 0;"
                             "for (var i = 0; i < 2000; i++) {"
                             "    var entry = {number: i, text: Array(40).join(i + ',')};"
                             "    recent[i % 50] = JSON.parse(JSON.stringify(entry));"
                             "    sum += +recent[i % 50].text.split(',', 3)[2];"
                             "}"
                             "'sum ' + sum";

int main(void)
{
    start_heap();
    if (lull_turn_strict() != LULL_OK)
        return 1;
    duk_context *context = create_context();
    if (!context)
        return 1;
    int failed = duk_peval_string(context, script);
    puts(duk_safe_to_string(context, -1));

    struct lull_stats stats;
    lull_get_stats(&stats);
    printf("%zu cycles, %zu forced, %zu KiB allocated in a heap of %zu KiB\n",
           stats.counters.cycles, stats.counters.forced_rounds,
           (size_t)(stats.counters.allocated / 1024), stats.total / 1024);
    return failed;
}
