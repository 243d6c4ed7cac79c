/* The part of Lull's port that every machine shares. */
#include "machine.h"
#include "scene.h"

#include <lull/port.h>

static bool acting_as_handler;

void act_as_handler(void (*handler)(void))
{
    acting_as_handler = true;
    handler();
    acting_as_handler = false;
}

bool lull_port_in_handler(void)
{
    return acting_as_handler || machine_in_handler();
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
