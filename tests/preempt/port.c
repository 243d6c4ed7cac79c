/* The part of Lull's port that every machine shares. */
#include "machine.h"
#include "peek.h"
#include "scene.h"

#include <lull/port.h>

bool handlers_are_reported = true;
static bool acting_as_handler;

void act_as_handler(void (*handler)(void))
{
    acting_as_handler = true;
    handler();
    acting_as_handler = false;
}

lull_status init_for_mode(void *pool, size_t size, enum mode mode, unsigned promises)
{
    if (mode == STRICT) /* or a last pause would make up for a barrier that the plugin left out */
        promises |= LULL_ALL_CODE_HAS_THE_BARRIER;
    const struct lull_config config = {.mark_stack_entries = 24,
                                       .max_types = 4,
                                       .max_cpus = 2,
                                       .slice_work = 40,
                                       .strict = mode == STRICT,
                                       .promises = mode == NO_PROMISES ? 0 : promises};
    return lull_init(pool, size, &config);
}

void attach_threads(const void *director_stack_top)
{
    scene.rival.stack_low = machine_stack_low();
    scene.rival.stack_high = director_stack_top;
    scene.rival.saved_sp = (void *const *)&scene.rival.stack_high;
    scene.rival.registers = (const void *)scene.rival_context;
    scene.rival.registers_size = sizeof scene.rival_context;
    succeeds(lull_thread_attach(&scene.rival));
    pose_as_rival(true);

    victim.sp = victim.stack + VICTIM_STACK_WORDS;
    scene.victim.stack_low = victim.stack;
    scene.victim.stack_high = victim.sp;
    scene.victim.saved_sp = &victim.sp;
}

bool lull_port_in_handler(void)
{
    return handlers_are_reported && (acting_as_handler || machine_in_handler());
}

/* A real clock would make one run differ from the next. */
uint64_t lull_port_clock(void)
{
    return 0;
}

void lull_port_log(const char *text)
{
    (void)text;
}
