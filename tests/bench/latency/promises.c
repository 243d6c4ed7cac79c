/* What each promise buys, for one heap of typed and plain objects, with no idle time. */
#include "probe.h"
#include "shapes.h"

#include <command.h>
#include <memory.h>
#include <report.h>

enum {
    TYPED_CELLS = (1 << 20) / CELL_BYTES,
    PLAIN_CELLS = (64 << 10) / CELL_BYTES,
    CYCLES = 3,
    STRICT = 4 /* the lower values are sets of promises */
};

static void promises(struct text arguments)
{
    size_t promised;
    struct lull_config config;
    CHECK(text_to_size(arguments, &promised) && promised <= STRICT);
    must_succeed(lull_get_config(&config), "reading the settings");
    config.promises = promised % STRICT;
    config.strict = promised == STRICT;
    must_succeed(lull_set_config(&config), "making promises");

    clock_start();
    struct cell *typed = list_create(TYPED_CELLS, false);
    struct cell *plain = list_create(PLAIN_CELLS, true);
    lull_collect();
    const size_t goal = stats_now().counters.cycles + CYCLES;
    holds_start();
    masks_start();
    while (stats_now().counters.cycles < goal) {
        for (size_t i = 0; i < PLAIN_CELLS; i++)
            cell_create(false);
    }
    figure("wait", holds_longest());
    masks_report();
    CHECK(list_is_intact(typed, TYPED_CELLS) && list_is_intact(plain, PLAIN_CELLS));
}
COMMAND("promises", "the longest wait and mask under a set of promises, from 0 to 4", promises);
