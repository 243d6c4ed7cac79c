/* Debian's Duktape, unchanged and with its frees ignored, as it keeps the last of each sensor's
 * lines in a table that grows. */
#include "bench.h"

#include <duktape.h>

enum {
    LIVE = 550000,
    LINES = 20000
};

static const char script[] =
    "(function (lines) {"
    "  var seen = {}, z = 3, count = 0;"
    "  for (var i = 0; i < lines; i++) {"
    "    z = (z * 1103515245 + 12345) % 2147483648;"
    "    var words = ('node' + (z >> 8) % 1000 + ' temp=' + i % 90 + ' at=' + i).split(/[ =]/);"
    "    seen[words[0]] = {temp: +words[2], words: words};"
    "  }"
    "  for (var name in seen)"
    "    count += seen[name].words[0] == name && seen[name].temp == seen[name].words[4] % 90 ? 0 : "
    "1;"
    "  return count;"
    "})";

static void *allocate(void *arg, size_t size)
{
    (void)arg;
    return size ? must(heap_alloc_zeroed(size)) : NULL;
}

static void *resize(void *arg, void *block, size_t size)
{
    (void)arg;
    return size ? must(heap_realloc(block, size)) : NULL;
}

static void release(void *arg, void *block)
{
    (void)arg;
    (void)block;
    heap_free(block);
}

void run_duktape(void)
{
    open_heap_for(LIVE);
    measure_begin();
    duk_context *volatile context = must(duk_create_heap(allocate, resize, release, NULL, NULL));
    duk_eval_string(context, script);
    duk_push_uint(context, (duk_uint_t)scaled(LINES));
    duk_call(context, 1);
    measure_end(scaled(LINES));
    check(duk_get_int_default(context, -1, -1) == 0, "the table is damaged");
}
