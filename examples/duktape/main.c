/* Duktape calls malloc, realloc and free as it always does. Its frees are ignored, so the script
 * runs to its end only because Lull collects. */
#include <duktape.h>
#include <lull/malloc.h>
#include <lull/stats.h>
#include <stdio.h>

LULL_MALLOC_POLICY(LULL_FREE_IGNORED);

static const char script[] = "var recent = [], sum = 0;"
                             "for (var i = 0; i < 2000; i++) {"
                             "    var entry = {number: i, text: Array(40).join(i + ',')};"
                             "    recent[i % 50] = JSON.parse(JSON.stringify(entry));"
                             "    sum += +recent[i % 50].text.split(',', 3)[2];"
                             "}"
                             "'sum ' + sum";

int main(void)
{
    duk_context *context = duk_create_heap_default();
    if (!context)
        return 1;
    int failed = duk_peval_string(context, script);
    puts(duk_safe_to_string(context, -1));

    struct lull_stats stats;
    lull_get_stats(&stats);
    printf("%zu cycles, %zu KiB allocated in a heap of %zu KiB\n", stats.counters.cycles,
           (size_t)(stats.counters.allocated / 1024), stats.total / 1024);
    return failed;
}
