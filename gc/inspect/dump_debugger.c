/* A dump for a debugger, which calls in here and picks the text up at a breakpoint. Only the target
 * can follow custom layouts and root providers, so the debugger does not read the heap itself. */
#include "../sync/sync.h"
#include <lull/dump.h>

/* Each stop costs the debugger milliseconds, so it gets several lines at a time. What it looks for
 * is global and `used`, or link-time optimisation would rename it or take it apart. */
__attribute__((used)) struct {
    size_t number; /* since a stub may report one stop twice */
    size_t length;
    char text[512];
} lull_debugger_batch;

void lull_debugger_collects(void);
__attribute__((used, noinline)) void lull_debugger_collects(void)
{
    __asm__ volatile("" : : "r"(&lull_debugger_batch) : "memory");
}

static void hand_batch_over(void)
{
    lull_debugger_collects();
    lull_debugger_batch.number++;
    lull_debugger_batch.length = 0;
}

static void add_to_batch(void *arg, const char *text)
{
    (void)arg;
    for (; *text; text++) {
        if (lull_debugger_batch.length == sizeof lull_debugger_batch.text)
            hand_batch_over();
        lull_debugger_batch.text[lull_debugger_batch.length++] = *text;
    }
}

__attribute__((used)) lull_status lull_dump_to_debugger(enum lull_dump_detail detail)
{
    static const struct lull_sink sink = {add_to_batch, NULL};
    word saved = mask_local(); /* the debugger may have halted another CPU that has the mask */
    lull_debugger_batch.length = 0;
    lull_status status = lull_dump_stopped(&sink, detail);
    hand_batch_over();
    unmask_local(saved);
    return status;
}
