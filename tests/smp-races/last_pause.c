/* Handlers go on during the last pause, also on a CPU that is parked. */
#include "../../gc/plan/incremental/termination.h"
#include "../../gc/plan/parallel/shared.h"
#include "../support/runner.h"
#include "machine.h"
#include <lull/control.h>
#include <lull/heap.h>
#include <lull/internal/library.h>
#include <lull/roots.h>

static bool has_last_pause;
static void *librarys_static, *root;
static void *on_its_way, *in_handler;

static void end_handler(void)
{
    if (in_handler)
        ON_SECOND_CPU(LULL_STORE(root, in_handler));
    in_handler = NULL;
}

/* It answers only between handlers. The first after it has parked empties the library's static. */
static void be_parked(void)
{
    end_handler();
    ON_SECOND_CPU(this_cpu()->acknowledged = lull_smp.handshake);
    in_handler = librarys_static;
    librarys_static = NULL;
}

/* As the plugin defines it. The library has filled its static behind the scan, with no barrier. */
void lull_look_last(void)
{
    if (!has_last_pause)
        return;
    librarys_static = on_its_way;
    on_its_way = NULL;
    machine.on_wait = be_parked;
    lull_last_pause();
    machine.on_wait = NULL;
}

TEST(the_last_pause_waits_for_a_handler_that_has_emptied_a_static)
{
    machine_start(true);
    CHECK(lull_add_root_slots(&root, 1) == LULL_OK);
    CHECK(lull_add_root_range(&librarys_static, sizeof librarys_static) == LULL_OK);
    void *object = on_its_way = lull_alloc(8);
    has_last_pause = true;
    lull_request_cycle();
    do {
        lull_step();
        end_handler();
        machine_answer();
    } while (lull_current_phase() != LULL_RESTING);
    has_last_pause = false;
    CHECK(root == object && lull_base(object) == object);
}
