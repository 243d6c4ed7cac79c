#include "dump.h"

#include "command.h"
#include "report.h"

#include <hal/board.h>
#include <lull/dump.h>

/* A panic may come on any stack, and on smaller boards only the first thread's can take a dump. */
#define ROOMY_STACK 4096

static bool dumps_on_panic;
static enum lull_dump_detail panic_detail;

/* Only once, in case the dump faults too. */
void dump_after_panic(void)
{
    if (dumps_on_panic) {
        dumps_on_panic = false;
        lull_dump_stopped(NULL, panic_detail);
    }
}

static void heap_dump(struct text arguments)
{
    enum lull_dump_detail detail = LULL_DUMP_GRAPH;
    struct text rest = arguments;
    if (text_equals(text_take(&rest, ' '), "contents")) {
        detail = LULL_DUMP_CONTENTS;
        arguments = text_take(&rest, ';');
    }
    if (text_equals(arguments, "on panic")) {
        dumps_on_panic = board_stack_size >= ROOMY_STACK;
        panic_detail = detail;
        if (!dumps_on_panic)
            fail("this board's stacks are too small for a dump in a panic");
    } else if (no_arguments(arguments)) {
        CHECK(lull_dump(NULL, detail) == LULL_OK);
    }
}
COMMAND("heap dump", "[contents] [on panic]: print the heap for qemu/heap.py", heap_dump);
